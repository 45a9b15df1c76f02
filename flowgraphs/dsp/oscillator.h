#pragma once

#include <span>

#include "dsp/types.h"

namespace aeromodem {

// A complex tone. Double precision keeps its phase and amplitude true for hours of samples.
class Oscillator {
public:
    explicit Oscillator(double radians_per_sample, double phase_rad = 0)
        : value_(std::polar(1.0, phase_rad)), step_(std::polar(1.0, radians_per_sample)) {}

    Sample next() {
        const Sample now(value_);
        value_ *= step_;
        return now;
    }

private:
    std::complex<double> value_;
    std::complex<double> step_;
};

// Multiplies the samples by a tone, much faster than an Oscillator does.
void rotate(std::span<Sample> samples, double radians_per_sample, double phase_rad = 0,
            double amplitude = 1);

}  // namespace aeromodem
