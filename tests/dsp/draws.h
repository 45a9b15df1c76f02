// Random inputs. Each test seeds its own generator, so every run sees the same ones.
#pragma once

#include <random>

#include "dsp/types.h"

namespace aeromodem {

inline Octets random_octets(std::mt19937& random, std::size_t count) {
    Octets octets(count);
    for (std::uint8_t& octet : octets) octet = random();
    return octets;
}

inline std::vector<float> random_normals(std::mt19937& random, std::size_t count) {
    std::normal_distribution<float> normal;
    std::vector<float> values(count);
    for (float& value : values) value = normal(random);
    return values;
}

inline Samples random_samples(std::mt19937& random, std::size_t count) {
    std::normal_distribution<float> normal;
    Samples samples(count);
    for (Sample& sample : samples) sample = {normal(random), normal(random)};
    return samples;
}

}  // namespace aeromodem
