#include "dsp/vdl2/filters.h"

#include <cmath>
#include <utility>

#include "dsp/pulses.h"

namespace aeromodem::vdl2 {
namespace {

// Frequencies are in units of the symbol rate, and times in symbols.
constexpr double kFlatTo = (1 - kRollOff) / 2;
constexpr double kZeroFrom = (1 + kRollOff) / 2;

double raised_cosine_spectrum(double frequency) {
    if (frequency <= kFlatTo) return 1;
    if (frequency >= kZeroFrom) return 0;
    return (1 + std::cos(kPi * (frequency - kFlatTo) / kRollOff)) / 2;
}

double receive_response(double time) {
    constexpr int kSteps = 64;
    constexpr double kStep = kZeroFrom / kSteps;
    static const auto spectrum = [] {
        std::array<double, kSteps> gains;
        for (int i = 0; i < kSteps; ++i) {
            const double wanted = raised_cosine_spectrum((i + 0.5) * kStep);
            const double alias = raised_cosine_spectrum(1 - (i + 0.5) * kStep);
            gains[i] = wanted / (wanted * wanted + alias * alias);
        }
        return gains;
    }();
    const std::complex<double> turn = std::polar(1.0, 2 * kPi * kStep * time);
    std::complex<double> tone = std::polar(1.0, kPi * kStep * time);
    double sum = 0;
    for (const double gain : spectrum) sum += gain * std::exchange(tone, tone * turn).real();
    return 2 * sum * kStep;
}

double receive_kernel(double samples) {
    return receive_response(samples / kSamplesPerSymbol) / kSamplesPerSymbol;
}

}  // namespace

const Interpolator& transmit_pulse() {
    constexpr double kEnergy = 1 - kRollOff / 4;
    static const Interpolator pulse(
        [](double time) { return raised_cosine(time, kRollOff) / std::sqrt(kEnergy); }, 8, 4096);
    return pulse;
}

const Interpolator& receive_filter() {
    static const Interpolator filter(receive_kernel, kReceiveFilterReach, 64);
    return filter;
}

const Interpolator& search_filter() {
    static const Interpolator filter(receive_kernel, 2 * kSamplesPerSymbol, 1);
    return filter;
}

}  // namespace aeromodem::vdl2
