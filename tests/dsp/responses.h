// Ways to look at a filter from outside, and the closed forms to hold it against.
#pragma once

#include "dsp/interpolator.h"

namespace aeromodem {

inline Sample read_at(const Interpolator& filter, const Samples& input, double position) {
    Samples output(1);
    filter.read(input, position, 1, output);
    return output[0];
}

inline double impulse_response(const Interpolator& filter, double time) {
    return read_at(filter, Samples{Sample(1)}, time).real();
}

// The sum of the squared taps, which is the gain for white noise.
inline double noise_gain(const Interpolator& filter) {
    double sum = 0;
    for (int n = -filter.half_span(); n <= filter.half_span(); ++n) {
        sum += std::pow(impulse_response(filter, n), 2);
    }
    return sum;
}

// `frequency` is a share of the sample rate.
inline Sample tone_at(double frequency, double time) {
    return Sample(std::polar(1.0, 2 * kPi * frequency * time));
}

inline Samples tone(double frequency, int count) {
    Samples samples;
    for (int n = 0; n < count; ++n) samples.push_back(tone_at(frequency, n));
    return samples;
}

// The pulse whose spectrum is the raised cosine to this power, by the inverse Fourier integral.
inline double pulse_from_spectrum(double symbols, double roll_off, double power) {
    constexpr int kSteps = 2000;
    const double flat_to = (1 - roll_off) / 2, step = (1 + roll_off) / 2 / kSteps;
    double sum = 0;
    for (int i = 0; i < kSteps; ++i) {
        const double frequency = (i + 0.5) * step;
        const double root = std::cos(kPi / 2 * std::max(0.0, frequency - flat_to) / roll_off);
        sum += std::pow(root, 2 * power) * std::cos(2 * kPi * frequency * symbols);
    }
    return 2 * sum * step;
}

}  // namespace aeromodem
