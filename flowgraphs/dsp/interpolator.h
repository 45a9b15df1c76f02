#pragma once

#include <functional>
#include <span>

#include "dsp/types.h"

namespace aeromodem {

// A FIR filter whose output can be read at any time between its input's samples.
class Interpolator {
public:
    // `kernel` takes time in input samples and is cut off beyond ±`half_span`, which must be even.
    // Times are rounded to 1/`phases` of a sample.
    Interpolator(const std::function<double(double)>& kernel, int half_span, int phases);

    // The sum of input[n] · kernel(position − n). The input is zero outside its bounds.
    Sample at(std::span<const Sample> input, double position) const;

    // The transpose of `at`: adds value · kernel(position − n) to each output[n]. The kernel must
    // lie wholly inside the output.
    void add(std::span<Sample> output, double position, Sample value) const;

    int half_span() const { return half_span_; }

private:
    int half_span_;
    int phases_;
    std::vector<float> taps_;  // a row for each phase, with every tap twice: for I and for Q
};

double sinc(double x);

// Delays a signal by any fraction of a sample. Flat to 0.35 of the sample rate.
const Interpolator& fractional_delay();

}  // namespace aeromodem
