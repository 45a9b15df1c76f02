#include "dsp/interpolator.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace aeromodem {

Interpolator::Interpolator(const std::function<double(double)>& kernel, int half_span, int phases)
    : half_span_(half_span), phases_(phases) {
    assert(half_span % 2 == 0);
    for (int phase = 0; phase <= phases; ++phase) {
        for (int tap = 0; tap < 2 * half_span; ++tap) {
            const double time = static_cast<double>(phase) / phases + half_span - 1 - tap;
            taps_.insert(taps_.end(), 2, static_cast<float>(kernel(time)));
        }
    }
}

Sample Interpolator::at_edge(std::span<const Sample> input, Window window) const {
    const long end = std::min(window.first + 2 * half_span_, std::ssize(input));
    Sample sum;
    for (long n = std::max(window.first, 0L); n < end; ++n) {
        sum += input[n] * window.taps[2 * (n - window.first)];
    }
    return sum;
}

AEROMODEM_VECTORISED void Interpolator::read(std::span<const Sample> input, double first,
                                             double step, std::span<Sample> output) const {
    for (long i = 0; i < std::ssize(output); ++i) output[i] = at(input, first + i * step);
}

double sinc(double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); }

const Interpolator& fractional_delay() {
    constexpr int kHalfSpan = 8;
    constexpr double kKaiserBeta = 7;
    static const Interpolator filter(
        [peak = std::cyl_bessel_i(0, kKaiserBeta)](double time) {
            const double edge = time / kHalfSpan;
            const double window = std::cyl_bessel_i(0, kKaiserBeta * std::sqrt(1 - edge * edge));
            return sinc(time) * window / peak;
        },
        kHalfSpan, 512);
    return filter;
}

}  // namespace aeromodem
