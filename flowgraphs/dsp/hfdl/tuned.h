// Correlates matched-filter output with one sequence, at one place and one carrier offset.
#pragma once

#include <span>

#include "dsp/hfdl/format.h"

namespace aeromodem::hfdl {

// The output as I and Q of its even and its odd samples, so that symbols lie side by side.
class Planes {
public:
    // Position 0 is `filtered[origin]`. Both `origin` and the size are even.
    Planes(std::span<const Sample> filtered, int origin);

    const float* i(int position) const { return at(0, position); }
    const float* q(int position) const { return at(1, position); }

private:
    const float* at(int part, int position) const {
        return &values_[(2 * (position & 1) + part) * length_ + (origin_ + position) / 2];
    }

    int length_;
    int origin_;
    std::vector<float> values_;
};

// Correlations are scaled so that their square is the correlator's score.
class Tuned {
public:
    Tuned(const Planes& signal, double offset_hz);

    Sample correlate_a(int position) const;
    float score_a(int position) const { return std::norm(correlate_a(position)); }
    float score_m1(int position, const Mode& mode) const;

private:
    Sample correlate(int position, const float* chips) const;

    const Planes& signal_;
    // With a zero after the last, to fill a vector.
    std::array<float, kSequenceLength + 1> mixer_i_{}, mixer_q_{};
};

}  // namespace aeromodem::hfdl
