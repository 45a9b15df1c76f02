// The Watterson model of the ionosphere, as ITU-R F.1487 uses it: two paths of equal mean power.
#pragma once

#include <cstdint>

#include "dsp/types.h"

namespace aeromodem {

struct Fading {
    double delay_s = 0;    // of the second path after the first
    double spread_hz = 0;  // twice the standard deviation of the Doppler power spectrum
};

// The gains of path 0 or 1, at `count` times from `start_s`: a complex Gaussian process with a mean
// power of 1/2. It depends on nothing but the seed and the time, so it runs on between bursts.
Samples path_gains(const Fading& fading, std::uint64_t seed, int path, double start_s,
                   double sample_rate_hz, std::size_t count);

}  // namespace aeromodem
