#include "blocks/transmitter_block.h"

#include "blocks/pdu.h"

namespace aeromodem::blocks {

TransmitterBlock::TransmitterBlock(std::shared_ptr<Waveform> waveform, double sample_rate_hz,
                                   float rms)
    : gr::sync_block("aeromodem_transmitter", gr::io_signature::make(0, 0, 0),
                     gr::io_signature::make(1, 1, sizeof(Sample))),
      waveform_(std::move(waveform)),
      sample_rate_hz_(sample_rate_hz),
      rms_(rms) {
    message_port_register_in(kBurstsPort);
    set_msg_handler(kBurstsPort, [this](const pmt::pmt_t& pdu) { enqueue(pdu); });
}

void TransmitterBlock::send(const Burst& burst) { _post(kBurstsPort, burst_to_pdu(burst)); }

void TransmitterBlock::take_messages() {
    while (const pmt::pmt_t pdu = delete_head_nowait(kBurstsPort)) dispatch_msg(kBurstsPort, pdu);
}

void TransmitterBlock::enqueue(const pmt::pmt_t& pdu) {
    try {
        queue_.push_back({Modulator(*waveform_, burst_from_pdu(pdu), sample_rate_hz_),
                          pmt::dict_ref(pmt::car(pdu), kTxTime, pmt::PMT_NIL), false});
    } catch (const std::exception& error) {
        // GNU Radio's own logging calls do not compile as C++20.
        d_logger->d_logger->error("burst not sent: {}", error.what());
    }
}

int TransmitterBlock::work(int count, gr_vector_const_void_star&, gr_vector_void_star& outputs) {
    if (queue_.empty()) return 0;  // the scheduler then sleeps until a message arrives
    auto& [modulator, tx_time, tagged] = queue_.front();
    if (!std::exchange(tagged, true)) {
        const auto first = nitems_written(0);
        add_item_tag(0, first, kLengthTag, pmt::from_long(modulator.remaining()));
        if (!pmt::is_null(tx_time)) add_item_tag(0, first, kTxTime, tx_time);
    }
    const std::span out(static_cast<Sample*>(outputs[0]), count);
    const std::size_t written = modulator.fill(out);
    if (rms_ != 1) {
        for (Sample& sample : out.first(written)) sample *= rms_;
    }
    if (modulator.remaining() == 0) queue_.pop_front();
    return static_cast<int>(written);
}

}  // namespace aeromodem::blocks
