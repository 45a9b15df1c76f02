// Bits and octets, written as the standards print them.
#pragma once

#include <string>
#include <string_view>

#include "dsp/types.h"

namespace aeromodem {

// One element for each digit: bits, or phases in eighths of a turn.
inline std::vector<std::uint8_t> digits(std::string_view text) {
    std::vector<std::uint8_t> values;
    for (const char digit : text) values.push_back(digit - '0');
    return values;
}

inline Octets hex(const std::string& text) {
    Octets octets;
    for (std::size_t i = 0; i < text.size(); i += 2) {
        octets.push_back(std::stoi(text.substr(i, 2), nullptr, 16));
    }
    return octets;
}

// Least significant bit first, as both links send them.
inline Bits bits_in(const Octets& octets) {
    Bits bits;
    for (const std::uint8_t octet : octets) {
        for (int bit = 0; bit < 8; ++bit) bits.push_back(octet >> bit & 1);
    }
    return bits;
}

template <typename T>
std::vector<T> slice(const std::vector<T>& all, std::size_t first, std::size_t count) {
    std::vector<T> part;
    for (std::size_t i = first; i < first + count; ++i) part.push_back(all.at(i));
    return part;
}

}  // namespace aeromodem
