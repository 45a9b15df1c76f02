// The receiver's view of the signal: two samples a symbol, read through the matched filter.
#pragma once

#include <span>

#include "dsp/interpolator.h"

namespace aeromodem::hfdl {

// Scaled to a mean power of 1, whatever the level, and moved down by `offset_hz`.
Samples normalised(std::span<const Sample> samples, double offset_hz = 0);

// The pulse, with unit energy, so that reading a symbol gives back what was added.
const Interpolator& matched_filter();
// The slope of the matched filter's output, per symbol period.
const Interpolator& matched_filter_slope();
constexpr int kFilterReach = 12;  // samples

// What the matched filter reads of a unit symbol that lies this many symbol periods away.
float pulse_overlap(double symbols);
constexpr int kOverlapReach = 5;  // symbols; further off, the overlap is under 0.4 %

}  // namespace aeromodem::hfdl
