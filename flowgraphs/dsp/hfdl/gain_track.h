// One path's complex gain through a burst: a Wiener fit that learns the path's Doppler spectrum.
#pragma once

#include "dsp/types.h"

namespace aeromodem::hfdl {

// The gain is taken as constant over a cell.
constexpr int kCellSymbols = 5;

// What a cell's symbols say of the gain: the inverse of their estimate's variance, and that
// estimate times this weight.
struct GainObservation {
    int cell;
    float weight;
    Sample weighted;
};

class GainTrack {
public:
    // Until the first fit the gain is 0. `power` is a first guess of its mean square.
    GainTrack(int cells, double power) : gains_(cells), prior_power_(power) {}

    // Takes the cells in order. Each call also improves the spread, shift and power that the next
    // one assumes.
    void fit(std::vector<GainObservation> seen);

    Sample at(int symbol) const { return gains_[static_cast<unsigned>(symbol) / kCellSymbols]; }
    // The mean of the real part of this gain times the other's conjugate.
    double correlation(const GainTrack& other) const;
    double power() const { return correlation(*this); }
    double shift_hz() const { return shift_hz_; }
    double spread_hz() const;
    // The log-likelihood ratio of this path against none.
    double support() const { return support_; }

private:
    Samples gains_;
    double prior_power_;
    double shift_hz_ = 0;
    int spread_index_ = 5;
    double support_ = 0;
};

}  // namespace aeromodem::hfdl
