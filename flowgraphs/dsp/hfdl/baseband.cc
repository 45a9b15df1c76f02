#include "dsp/hfdl/baseband.h"

#include <cmath>
#include <numeric>

#include "dsp/hfdl/format.h"
#include "dsp/oscillator.h"
#include "dsp/pulses.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kFilterPhases = 128;
constexpr double kLargestScale = 1e38;  // that a float holds; silence asks for more

double unit_pulse(double samples) {
    return root_raised_cosine(samples / 2, kRollOff) / std::sqrt(2.0);
}

double unit_pulse_slope(double samples) {
    constexpr double kStep = 1e-3;  // samples each way, and so symbols in all
    return (unit_pulse(samples + kStep) - unit_pulse(samples - kStep)) / kStep;
}

}  // namespace

AEROMODEM_VECTORISED Samples normalised(std::span<const Sample> samples, double offset_hz) {
    using Wide = std::complex<double>;  // the square of a float may not fit in one
    const auto* parts = reinterpret_cast<const float*>(samples.data());
    std::array<double, 2 * kLanes> energies{};
    const std::size_t whole = 2 * samples.size() / energies.size() * energies.size();
    for (std::size_t first = 0; first < whole; first += energies.size()) {
        for (std::size_t i = 0; i < energies.size(); ++i) {
            energies[i] += double{parts[first + i]} * parts[first + i];
        }
    }
    double energy = std::accumulate(energies.begin(), energies.end(), 0.0);
    for (Sample sample : samples.subspan(whole / 2)) energy += std::norm(Wide(sample));
    const float scale = std::min(std::sqrt(samples.size() / energy), kLargestScale);
    Samples out(samples.size(), 0);
    auto* scaled = reinterpret_cast<float*>(out.data());
    for (std::size_t i = 0; i < 2 * samples.size(); ++i) scaled[i] = parts[i] * scale;
    if (offset_hz != 0) rotate(out, -2 * kPi * offset_hz / kSampleRate);
    return out;
}

const Interpolator& matched_filter() {
    static const Interpolator filter(unit_pulse, kFilterReach, kFilterPhases);
    return filter;
}

const Interpolator& matched_filter_slope() {
    static const Interpolator filter(unit_pulse_slope, kFilterReach, kFilterPhases);
    return filter;
}

float pulse_overlap(double symbols) { return raised_cosine(symbols, kRollOff); }

}  // namespace aeromodem::hfdl
