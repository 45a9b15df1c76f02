// Bits in time order, packed as they go on air, and moved many at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "dsp/types.h"

namespace aeromodem::vdl2 {

static_assert(std::endian::native == std::endian::little, "eight octets are moved as one word");

class Stream {
public:
    static constexpr std::size_t kWindowBits = 56;

    Stream() = default;
    // The first `size` bits of the octets.
    Stream(std::span<const std::uint8_t> octets, std::size_t size)
        : octets_(size / 8 + sizeof(std::uint64_t)), size_(size) {
        std::copy_n(octets.begin(), (size + 7) / 8, octets_.begin());
        octets_[size / 8] &= low_bits(size % 8);
    }

    std::size_t size() const { return size_; }
    // Zeros fill the last one.
    std::span<const std::uint8_t> octets() const { return {octets_.data(), (size_ + 7) / 8}; }

    // The kWindowBits from `first`, which is at most the size, the earliest lowest. Zeros follow
    // the end.
    std::uint64_t window(std::size_t first) const {
        std::uint64_t word;
        std::memcpy(&word, &octets_[first / 8], sizeof word);
        return word >> first % 8 & low_bits(kWindowBits);
    }

    // Takes the lowest `count` bits, at most kWindowBits.
    void append(std::uint64_t bits, std::size_t count) {
        const std::size_t needed = (size_ + count) / 8 + sizeof bits;
        if (octets_.size() < needed) grow_beyond(needed);
        const std::uint64_t word = octets_[size_ / 8] | (bits & low_bits(count)) << size_ % 8;
        std::memcpy(&octets_[size_ / 8], &word, sizeof word);
        size_ += count;
    }

private:
    static constexpr std::size_t kLeastGrowth = 512;
    static constexpr std::uint64_t low_bits(std::size_t count) { return (1ULL << count) - 1; }

    void grow_beyond(std::size_t needed) {
        Octets larger(needed + std::max(needed, kLeastGrowth));
        std::ranges::copy(octets_, larger.begin());
        octets_ = std::move(larger);
    }

    Octets octets_ = Octets(sizeof(std::uint64_t));  // with a word of zeros from the last bit on
    std::size_t size_ = 0;
};

}  // namespace aeromodem::vdl2
