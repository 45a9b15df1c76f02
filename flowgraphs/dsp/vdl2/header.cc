#include "dsp/vdl2/header.h"

#include <algorithm>
#include <bit>

#include "dsp/vdl2/air_interface.h"
#include "dsp/vdl2/hdlc.h"

namespace aeromodem::vdl2 {
namespace {

constexpr std::size_t kReservedBits = 3;

// The (25,20) code. Each row makes one parity bit; its highest bit stands for the first bit sent.
constexpr std::array<unsigned, 5> kParityRows{0b00000000111111111111, 0b00111111000011111111,
                                              0b11000111001100001111, 0b11011011010100110011,
                                              0b01101001111001010101};

}  // namespace

Bits make_header(std::size_t stream_bits) {
    Bits header(kHeaderBits);
    auto next = header.begin() + kReservedBits;
    unsigned word = 0;
    for (std::size_t i = 0; i < kLengthBits; ++i, ++next) {
        *next = (stream_bits >> i) & 1;
        word = (word << 1) | *next;
    }
    for (const unsigned row : kParityRows) *next++ = std::popcount(word & row) & 1;
    return header;
}

std::optional<std::size_t> read_header(std::span<const std::uint8_t> bits) {
    std::size_t stream_bits = 0;
    for (std::size_t i = 0; i < kLengthBits; ++i) stream_bits |= bits[kReservedBits + i] << i;
    if (stream_bits < 8 * kShortestFrameOctets + 2 * kFlagBits) return std::nullopt;
    if (!std::ranges::equal(make_header(stream_bits), bits.first(kHeaderBits))) return std::nullopt;
    return stream_bits;
}

}  // namespace aeromodem::vdl2
