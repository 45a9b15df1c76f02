#include "blocks/loopback.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>

#include "blocks/pdu.h"

namespace aeromodem::blocks {
namespace {

// Gives the block an output buffer of the usual size, if it has an output, and joins its input.
void attach(const gr::block_sptr& block, const gr::block_sptr& source) {
    const int outputs = block->output_signature()->max_streams();
    block->allocate_detail(source ? 1 : 0, outputs, {1}, {1}, {1});
    if (!source) return;
    block->detail()->set_input(0, gr::buffer_add_reader(source->detail()->output(0), 0, block));
}

}  // namespace

Loopback::Loopback(const std::shared_ptr<Waveform>& waveform)
    : transmitter_(
          gnuradio::make_block_sptr<TransmitterBlock>(waveform, waveform->sample_rate_hz(), 1)),
      channel_(gnuradio::make_block_sptr<ChannelBlock>(waveform)),
      receiver_(gnuradio::make_block_sptr<ReceiverBlock>(waveform, 0, 1)),
      sink_(gnuradio::make_block_sptr<FrameSink>()),
      required_(1) {
    attach(transmitter_, nullptr);
    attach(channel_, transmitter_);
    attach(receiver_, channel_);
    receiver_->message_port_sub(kFramesPort, pmt::cons(sink_->alias_pmt(), kFramesPort));
}

std::vector<Frame> Loopback::carry(const Scene& scene, const std::vector<Burst>& bursts) {
    const double start_s = channel_->expect(scene);
    for (const Burst& burst : bursts) transmitter_->send(burst);
    transmitter_->take_messages();

    std::vector<Frame> frames;
    do {
        const bool sent = run(*transmitter_), crossed = run(*channel_), heard = run(*receiver_);
        if (!sent && !crossed && !heard) throw std::runtime_error("a scene has too few bursts");
    } while (!sink_->take(frames));
    for (Frame& frame : frames) frame.time_s += start_s;
    return frames;
}

bool Loopback::run(gr::block& block) {
    gr::block_detail& detail = *block.detail();
    const gr::buffer_reader_sptr input = detail.ninputs() ? detail.input(0) : nullptr;
    const gr::buffer_sptr output = detail.noutputs() ? detail.output(0) : nullptr;
    const int waiting = input ? input->items_available() : 0;
    const int count = output ? output->space_available() : waiting;
    if (count == 0) return false;
    if (input) {
        block.forecast(count, required_);
        if (waiting < required_[0]) return false;
    }
    available_.assign(detail.ninputs(), waiting);
    inputs_.assign(detail.ninputs(), input ? input->read_pointer() : nullptr);
    outputs_.assign(detail.noutputs(), output ? output->write_pointer() : nullptr);

    const int made = block.general_work(count, available_, inputs_, outputs_);
    detail.produce_each(made);
    return made > 0 || (input && input->items_available() < waiting);
}

}  // namespace aeromodem::blocks
