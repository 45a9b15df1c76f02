#include "dsp/oscillator.h"

#include <algorithm>
#include <array>

#include "dsp/vectors.h"

namespace aeromodem {

AEROMODEM_VECTORISED void rotate(std::span<Sample> samples, double radians_per_sample,
                                 double phase_rad) {
    constexpr std::size_t kRun = 32;
    std::array<Sample, kRun> within_run;
    Oscillator fine(radians_per_sample), coarse(kRun * radians_per_sample, phase_rad);
    for (Sample& phasor : within_run) phasor = fine.next();
    for (std::size_t first = 0; first < samples.size(); first += kRun) {
        const Sample start = coarse.next();
        const std::size_t count = std::min(kRun, samples.size() - first);
        for (std::size_t i = 0; i < count; ++i) samples[first + i] *= start * within_run[i];
    }
}

}  // namespace aeromodem
