// HFDL's convolutional code as its definition reads, and every path through it by brute force.
#pragma once

#include <algorithm>

#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

// The generators are 133 and 171 in octal.
inline Bits plainly_coded(const Bits& input) {
    const auto u = [&](int n) { return n < 0 ? 0 : input[n]; };
    Bits coded;
    for (int n = 0; n < std::ssize(input); ++n) {
        coded.push_back(u(n) ^ u(n - 2) ^ u(n - 3) ^ u(n - 5) ^ u(n - 6));
        coded.push_back(u(n) ^ u(n - 1) ^ u(n - 2) ^ u(n - 3) ^ u(n - 6));
    }
    return coded;
}

struct Path {
    Bits input;
    Bits coded;
    double log_likelihood = 0;

    Path(const Bits& bits, const SoftBits& soft) : input(bits), coded(plainly_coded(bits)) {
        for (std::size_t i = 0; i < coded.size(); ++i) log_likelihood += soft[i] * (0.5 - coded[i]);
    }

    int end_state() const {
        int state = 0;
        for (const int bit : input) state = (2 * state + bit) % 64;
        return state;
    }

    Octets octets() const {
        Octets packed((input.size() + 7) / 8);
        for (std::size_t n = 0; n < input.size(); ++n) packed[n / 8] |= input[n] << n % 8;
        return packed;
    }
};

// The likeliest first.
inline std::vector<Path> all_paths(const SoftBits& soft) {
    const int steps = soft.size() / 2;
    std::vector<Path> paths;
    for (int number = 0; number < 1 << steps; ++number) {
        Bits input;
        for (int n = 0; n < steps; ++n) input.push_back(number >> n & 1);
        paths.emplace_back(input, soft);
    }
    std::ranges::sort(paths, std::greater{}, &Path::log_likelihood);
    return paths;
}

}  // namespace aeromodem::hfdl
