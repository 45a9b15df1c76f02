// Every octet goes on air with its least significant bit first.
#pragma once

#include <bit>
#include <cstring>
#include <span>

#include "dsp/types.h"

namespace aeromodem {

static_assert(std::endian::native == std::endian::little, "eight bits are moved as one word");

// Zeros fill the last octet.
inline Octets pack(std::span<const std::uint8_t> bits) {
    Octets octets((bits.size() + 7) / 8);
    std::size_t i = 0;
    for (std::uint8_t* next = octets.data(); i + 8 <= bits.size(); i += 8) {
        std::uint64_t eight;
        std::memcpy(&eight, &bits[i], 8);
        *next++ = eight * 0x0102040810204080 >> 56;
    }
    for (; i < bits.size(); ++i) octets[i / 8] |= bits[i] << (i % 8);
    return octets;
}

inline Bits unpack(std::span<const std::uint8_t> octets) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    Bits bits(8 * octets.size());
    std::uint8_t* next = bits.data();
    for (const std::uint8_t octet : octets) {
        const std::uint64_t eight =
            ((octet * kOnes & 0x8040201008040201) + 0x7F * kOnes) >> 7 & kOnes;
        std::memcpy(next, &eight, 8);
        next += 8;
    }
    return bits;
}

}  // namespace aeromodem
