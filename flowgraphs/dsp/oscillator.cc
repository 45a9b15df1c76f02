#include "dsp/oscillator.h"

#include "dsp/vectors.h"

namespace aeromodem {

AEROMODEM_VECTORISED void rotate(std::span<Sample> samples, double radians_per_sample,
                                 double phase_rad, double amplitude) {
    constexpr std::size_t kRun = 32;
    // By doubling, so that the products don't wait for each other.
    std::complex<double> exact[kRun]{1}, step = std::polar(1.0, radians_per_sample);
#pragma GCC unroll 5
    for (std::size_t done = 1; done < kRun; done *= 2, step *= step) {
        for (std::size_t i = 0; i < done; ++i) exact[done + i] = exact[i] * step;
    }
    Sample within_run[kRun];
    for (std::size_t i = 0; i < kRun; ++i) within_run[i] = Sample(exact[i]);

    std::complex<double> coarse = phase_rad == 0 ? amplitude : std::polar(amplitude, phase_rad);
    Sample *next = samples.data(), *const end = next + samples.size();
    for (; end - next >= long{kRun}; next += kRun, coarse *= step) {
        const Floats start = four_of(Sample(coarse));
        for (std::size_t i = 0; i < kRun; i += kLanes / 2) {
            store(next + i, times(times(load(within_run + i), start), load(next + i)));
        }
    }
    for (int i = 0; i < end - next; ++i) next[i] *= Sample(coarse) * within_run[i];
}

}  // namespace aeromodem
