// The HDLC stream of a burst: frames between flags, with a zero stuffed after five ones.
#pragma once

#include "dsp/vdl2/stream.h"

namespace aeromodem::vdl2 {

inline constexpr std::size_t kFlagBits = 8;

// The frames already end with their FCS.
Stream hdlc_stream(const std::vector<Octets>& frames);

struct FoundFrame {
    Octets data;
    std::size_t begin_bit;  // where it lies in the stream, without its flags
    std::size_t end_bit;
};

// The frames of legal length whose FCS holds, in order.
std::vector<FoundFrame> find_frames(const Stream& stream);

}  // namespace aeromodem::vdl2
