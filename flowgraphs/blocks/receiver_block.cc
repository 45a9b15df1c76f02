#include "blocks/receiver_block.h"

#include "blocks/pdu.h"

namespace aeromodem::blocks {

ReceiverBlock::ReceiverBlock(std::shared_ptr<Waveform> waveform, double lag_s, double pace)
    : gr::sync_block("aeromodem_receiver", gr::io_signature::make(1, 1, sizeof(Sample)),
                     gr::io_signature::make(0, 0, 0)),
      waveform_(std::move(waveform)),
      receiver_(waveform_->make_receiver()),
      lag_s_(lag_s),
      pace_(pace) {
    message_port_register_out(kFramesPort);
    message_port_register_out(kProgressPort);
}

int ReceiverBlock::work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star&) {
    const std::span input(static_cast<const Sample*>(inputs[0]), count);
    std::size_t pushed = 0;
    const auto push_to = [&](std::size_t end) {
        if (end <= pushed) return;
        publish(receiver_->push(input.subspan(pushed, end - pushed)));
        pushed = end;
    };
    std::vector<gr::tag_t> tags;
    get_tags_in_window(tags, 0, 0, count);
    for (const gr::tag_t& tag : tags) {
        const std::size_t index = tag.offset - nitems_read(0);
        if (pmt::eq(tag.key, kRxTime)) {
            push_to(index);
            begin_stream(pmt::to_uint64(pmt::tuple_ref(tag.value, 0)) +
                         pmt::to_double(pmt::tuple_ref(tag.value, 1)));
        } else if (pmt::eq(tag.key, kEndTag)) {
            push_to(index + 1);
            begin_stream(0);
            message_port_pub(kFramesPort, pmt::PMT_EOF);
        }
    }
    push_to(count);
    message_port_pub(kProgressPort, pmt::from_uint64(nitems_read(0) + count));
    return count;
}

bool ReceiverBlock::stop() {
    begin_stream(0);
    return true;
}

void ReceiverBlock::publish(std::vector<Frame> frames) {
    for (Frame& frame : frames) {
        frame.time_s = start_s_ + lag_s_ + pace_ * frame.time_s;
        message_port_pub(kFramesPort, frame_to_pdu(frame));
    }
}

void ReceiverBlock::begin_stream(double start_s) {
    publish(receiver_->finish());
    receiver_ = waveform_->make_receiver();
    start_s_ = start_s;
}

}  // namespace aeromodem::blocks
