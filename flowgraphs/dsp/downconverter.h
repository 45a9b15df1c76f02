// From a file's samples to a receiver's: moves the signal to 0 Hz, filters it and changes the rate.
#pragma once

#include "dsp/interpolator.h"

namespace aeromodem {

// The first output belongs to the first input, and the rates may have any ratio.
class Downconverter {
public:
    // `centre` is a share of the input's rate, and `step` counts inputs for each output.
    Downconverter(double centre, Interpolator filter, double step)
        : centre_(centre), filter_(std::move(filter)), step_(step) {}

    // Samples that are not finite count as zero. The filter would smear them over several symbols.
    Samples push(std::span<const Sample> samples);
    // Gives what the filter still holds.
    Samples finish() { return push(Samples(2 * filter_.half_span())); }

private:
    long reach() const { return filter_.half_span() + 1; }
    long ready_after(long inputs) const;
    // Says how many outputs it wrote.
    std::size_t convert(std::span<const Sample> samples, std::span<Sample> room);

    double centre_;
    Interpolator filter_;
    double step_;
    Samples held_;
    long discarded_ = 0;  // inputs before those held
    long given_ = 0;
};

}  // namespace aeromodem
