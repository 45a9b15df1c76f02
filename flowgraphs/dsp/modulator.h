// Turns a burst into samples, at any rate, so that no resampler need follow a transmitter.
#pragma once

#include "dsp/waveform.h"

namespace aeromodem {

// A burst's samples begin this long before its first symbol period and end as long after its
// last, to hold the tails of the pulse.
double pulse_tail_s(const Waveform& waveform);

// Makes a burst's samples piece by piece. Their mean power over the symbol periods is 1.
class Modulator {
public:
    Modulator(const Waveform& waveform, const Burst& burst, double sample_rate_hz);

    std::size_t remaining() const { return total_ - next_; }
    // Writes as many of the next samples as fit, and says how many.
    std::size_t fill(std::span<Sample> out);

private:
    int padding() const { return 2 * pulse_.half_span() + 1; }  // zeros on each side of the symbols

    const Interpolator& pulse_;
    Samples symbols_;
    double symbols_per_sample_;
    std::size_t total_;
    std::size_t next_ = 0;
};

}  // namespace aeromodem
