#include "blocks/frame_sink.h"

#include "blocks/pdu.h"

namespace aeromodem::blocks {

FrameSink::FrameSink()
    : gr::block("aeromodem_frame_sink", gr::io_signature::make(0, 0, 0),
                gr::io_signature::make(0, 0, 0)) {
    message_port_register_in(pmt::mp("frames"));
    set_msg_handler(pmt::mp("frames"), [this](const pmt::pmt_t& message) { keep(message); });
}

bool FrameSink::wait_for_end(double timeout_s) {
    std::unique_lock lock(mutex_);
    const std::chrono::duration<double> timeout(timeout_s);
    if (!ended_.wait_for(lock, timeout, [this] { return unclaimed_ends_ > 0; })) return false;
    --unclaimed_ends_;
    return true;
}

std::vector<Frame> FrameSink::take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(frames_, {});
}

std::vector<Frame> FrameSink::take_last() {
    while (const pmt::pmt_t message = delete_head_nowait(pmt::mp("frames"))) keep(message);
    return take();
}

void FrameSink::keep(const pmt::pmt_t& message) {
    std::unique_lock lock(mutex_);
    if (pmt::is_eof_object(message)) {
        ++unclaimed_ends_;
        lock.unlock();
        ended_.notify_one();
    } else {
        frames_.push_back(frame_from_pdu(message));
    }
}

}  // namespace aeromodem::blocks
