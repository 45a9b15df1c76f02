// Every octet goes on air with its least significant bit first.
#pragma once

#include <span>

#include "dsp/types.h"

namespace aeromodem::vdl2 {

// Zeros fill the last octet.
inline Octets pack(std::span<const std::uint8_t> bits) {
    Octets octets((bits.size() + 7) / 8);
    for (std::size_t i = 0; i < bits.size(); ++i) octets[i / 8] |= bits[i] << (i % 8);
    return octets;
}

inline Bits unpack(std::span<const std::uint8_t> octets) {
    Bits bits(8 * octets.size());
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] = (octets[i / 8] >> (i % 8)) & 1;
    return bits;
}

}  // namespace aeromodem::vdl2
