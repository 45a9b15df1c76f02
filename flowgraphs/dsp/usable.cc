#include "dsp/usable.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem {

AEROMODEM_WIDE void append_usable(Samples& to, std::span<const Sample> samples, float limit) {
    to.resize(to.size() + samples.size());
    const auto* from = reinterpret_cast<const float*>(samples.data());
    auto* copy = reinterpret_cast<float*>(to.data() + to.size() - samples.size());
    // Without their signs, floats are in the order of their bits, and NaN lies beyond infinity.
    std::int32_t largest = 0;
    for (std::size_t i = 0; i < 2 * samples.size(); ++i) {
        largest = std::max(largest, std::bit_cast<std::int32_t>(copy[i] = from[i]) & INT32_MAX);
    }
    if (largest < std::bit_cast<std::int32_t>(limit)) return;
    for (Sample& sample : std::span(to).last(samples.size())) {
        if (!(std::abs(sample.real()) < limit && std::abs(sample.imag()) < limit)) sample = 0;
    }
}

}  // namespace aeromodem
