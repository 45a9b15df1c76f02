// Correlates matched-filter output with one sequence, at one place and one carrier offset.
#pragma once

#include "dsp/hfdl/correlator.h"

namespace aeromodem::hfdl {

// A stretch of the output as its even samples and then its odd ones, so that symbols lie side by
// side.
class Rows {
public:
    // For the sequences that start from `filtered[first]` to `filtered[last]`.
    Rows(const Sample* filtered, int first, int last);

    const Samples& symbols() const { return symbols_; }
    int index(int position) const {
        return (position - first_) % 2 * length_ + (position - first_) / 2;
    }
    float energy(int position) const { return energies_.from(index(position)); }

private:
    int first_;
    int length_;
    Samples symbols_;
    SequenceEnergies energies_;
};

// The rows with a carrier offset taken off. Scores are in the correlator's units.
class Tuned {
public:
    Tuned(const Rows& rows, double offset_hz);

    Sample correlate_a(int position) const;
    float score_a(int position) const;
    float score_m1(int position, const Mode& mode) const;  // one of kModes

private:
    const Rows& rows_;
    Samples mixed_;
};

}  // namespace aeromodem::hfdl
