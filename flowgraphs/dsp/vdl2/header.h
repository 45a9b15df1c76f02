// The burst header: 3 reserved bits, the HDLC stream's length in bits, and 5 bits of parity.
#pragma once

#include <span>

#include "dsp/types.h"

namespace aeromodem::vdl2 {

inline constexpr std::size_t kHeaderBits = 25;
inline constexpr std::size_t kLengthBits = 17;
inline constexpr std::size_t kLongestStreamBits = (1 << kLengthBits) - 1;

Bits make_header(std::size_t stream_bits);

// The length in the header that `bits` starts with, if no bit of it is in error and the stream
// is long enough to hold a frame.
std::optional<std::size_t> read_header(std::span<const std::uint8_t> bits);

}  // namespace aeromodem::vdl2
