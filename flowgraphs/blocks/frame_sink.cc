#include "blocks/frame_sink.h"

#include "blocks/pdu.h"

namespace aeromodem::blocks {

FrameSink::FrameSink()
    : gr::block("aeromodem_frame_sink", gr::io_signature::make(0, 0, 0),
                gr::io_signature::make(0, 0, 0)) {
    message_port_register_in(kFramesPort);
}

bool FrameSink::take(std::vector<Frame>& frames) {
    while (const pmt::pmt_t message = delete_head_nowait(kFramesPort)) {
        if (pmt::is_eof_object(message)) return true;
        frames.push_back(frame_from_pdu(message));
    }
    return false;
}

}  // namespace aeromodem::blocks
