#pragma once

#include <cassert>
#include <cmath>
#include <functional>
#include <span>

#include "dsp/types.h"
#include "dsp/vectors.h"

namespace aeromodem {

// A FIR filter whose output can be read at any time between its input's samples.
class Interpolator {
public:
    // `kernel` takes time in input samples and is cut off beyond ±`half_span`, which must be even.
    // Times are rounded to 1/`phases` of a sample.
    Interpolator(const std::function<double(double)>& kernel, int half_span, int phases);

    // The sum of input[n] · kernel(position − n). The input is zero outside its bounds.
    Sample at(std::span<const Sample> input, double position) const;

    // Fills `output` with `at` for the positions `first`, `first + step` and so on.
    void read(std::span<const Sample> input, double first, double step,
              std::span<Sample> output) const;

    // The transpose of `at`: adds value · kernel(position − n) to each output[n]. The kernel must
    // lie wholly inside the output.
    void add(std::span<Sample> output, double position, Sample value) const;

    int half_span() const { return half_span_; }

private:
    struct Window {
        long first;  // the input under the first tap
        const float* taps;
    };
    Window window(double position) const;
    Sample at_edge(std::span<const Sample> input, Window window) const;

    int half_span_;
    int phases_;
    std::vector<float> taps_;  // a row for each phase, with every tap twice: for I and for Q
};

// These are inline so that they take the vector instructions of their callers.

inline Interpolator::Window Interpolator::window(double position) const {
    const double whole = std::floor(position);
    const long phase = static_cast<long>((position - whole) * phases_ + 0.5);
    return {static_cast<long>(whole) - half_span_ + 1, &taps_[phase * 4 * half_span_]};
}

// The order of the additions is fixed here, so the result depends on neither alignment nor CPU.
inline Sample Interpolator::at(std::span<const Sample> input, double position) const {
    const auto [first, taps] = window(position);
    if (first < 0 || first + 2 * half_span_ > std::ssize(input))
        return at_edge(input, {first, taps});
    const auto* x = reinterpret_cast<const FourSamples*>(&input[first]);
    const auto* h = reinterpret_cast<const FourSamples*>(taps);
    FourSamples four = x[0] * h[0];
    for (int i = 1; i < half_span_ / 2; ++i) four += x[i] * h[i];
    const TwoSamples two = __builtin_shufflevector(four, four, 0, 1, 2, 3) +
                           __builtin_shufflevector(four, four, 4, 5, 6, 7);
    return {two[0] + two[2], two[1] + two[3]};
}

// Successive calls overlap, and a load that spans two recent stores stalls. Hence narrow vectors.
inline void Interpolator::add(std::span<Sample> output, double position, Sample value) const {
    const auto [first, taps] = window(position);
    assert(first >= 0 && first + 2 * half_span_ <= std::ssize(output));
    const auto* h = reinterpret_cast<const TwoSamples*>(taps);
    auto* y = reinterpret_cast<TwoSamples*>(&output[first]);
    const TwoSamples twice{value.real(), value.imag(), value.real(), value.imag()};
#pragma GCC unroll 4
    for (int i = 0, count = half_span_; i < count; ++i) y[i] += twice * h[i];
}

double sinc(double x);

// Delays a signal by any fraction of a sample. Flat to 0.35 of the sample rate.
const Interpolator& fractional_delay();

}  // namespace aeromodem
