#include "dsp/interpolator.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace aeromodem {
namespace {

using Pair = float __attribute__((vector_size(16), aligned(4), may_alias));  // two samples

// The order of the additions is fixed here, so the result depends on neither alignment nor CPU.
Sample dot(const Sample* input, const float* taps, int count) {
    const auto* x = reinterpret_cast<const Pair*>(input);
    const auto* h = reinterpret_cast<const Pair*>(taps);
    Pair even{}, odd{};
    for (int i = 0; i < count / 2; i += 2) {
        even += x[i] * h[i];
        odd += x[i + 1] * h[i + 1];
    }
    const Pair sum = even + odd;
    return {sum[0] + sum[2], sum[1] + sum[3]};
}

}  // namespace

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

Sample Interpolator::at(std::span<const Sample> input, double position) const {
    long whole = static_cast<long>(position);
    if (position < whole) --whole;
    const long phase = static_cast<long>((position - whole) * phases_ + 0.5);
    const int count = 2 * half_span_;
    const float* taps = &taps_[phase * 2 * count];
    const long first = whole - half_span_ + 1;
    const long size = std::ssize(input);
    if (first >= 0 && first + count <= size) return dot(&input[first], taps, count);

    Sample sum;
    for (long n = std::max(first, 0L); n < std::min(first + count, size); ++n) {
        sum += input[n] * taps[2 * (n - first)];
    }
    return sum;
}

void Interpolator::add(std::span<Sample> output, double position, Sample value) const {
    const long whole = static_cast<long>(position);
    assert(whole >= half_span_ - 1 && whole + half_span_ < std::ssize(output));
    const long phase = static_cast<long>((position - whole) * phases_ + 0.5);
    const auto* h = reinterpret_cast<const Pair*>(&taps_[phase * 4 * half_span_]);
    auto* y = reinterpret_cast<Pair*>(&output[whole - half_span_ + 1]);
    const Pair twice{value.real(), value.imag(), value.real(), value.imag()};
    for (int i = 0, count = half_span_; i < count; ++i) y[i] += twice * h[i];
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
