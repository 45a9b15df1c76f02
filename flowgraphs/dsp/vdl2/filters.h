#pragma once

#include "dsp/interpolator.h"
#include "dsp/vdl2/air_interface.h"

namespace aeromodem::vdl2 {

inline constexpr int kSamplesPerSymbol = 4;
inline constexpr double kSampleRateHz = kSamplesPerSymbol * kSymbolRateHz;

// A full raised cosine with unit energy, against time in symbols.
const Interpolator& transmit_pulse();

// The transmitter does all the pulse shaping, so a matched filter would make symbols interfere.
// Of the filters that don't, this one lets the least noise through. Its time is in samples.
const Interpolator& receive_filter();
inline constexpr int kReceiveFilterReach = 5 * kSamplesPerSymbol;
inline constexpr double kReceiveFilterLossDb = 0.26;  // against the matched-filter bound

// The same, cut short. That is good enough to propose where a sync word may be.
const Interpolator& search_filter();

}  // namespace aeromodem::vdl2
