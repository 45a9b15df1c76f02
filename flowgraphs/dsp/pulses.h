// Nyquist pulses against time in symbols.
#pragma once

#include <cmath>

#include "dsp/interpolator.h"

namespace aeromodem {

// Its peak is 1.
inline double raised_cosine(double time, double roll_off) {
    const double denominator = 1 - std::pow(2 * roll_off * time, 2);
    if (std::abs(denominator) < 1e-9) return kPi / 4 * sinc(time);
    return sinc(time) * std::cos(kPi * roll_off * time) / denominator;
}

// Its energy is 1. This form has no point where it divides zero by zero.
inline double root_raised_cosine(double time, double roll_off) {
    const double edge = roll_off * time;
    return (1 - roll_off) * sinc(time - edge) +
           roll_off * (sinc(edge + 0.25) * std::cos(kPi * (time + 0.25)) +
                       sinc(edge - 0.25) * std::cos(kPi * (time - 0.25)));
}

}  // namespace aeromodem
