// What the receiver believes of a burst's symbols, and the way between symbols and soft bits.
#pragma once

#include "dsp/hfdl/format.h"
#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

// The receiver numbers symbols from here: far enough into the prekey to hold the echoes that reach
// A, and such that its cells of five symbols never straddle the edge of a probe.
constexpr int kFirstModelled = kFirstData - 550;

// A known symbol has variance 0, and one of which nothing is known has mean 0 and variance 1.
struct Beliefs {
    Samples mean;
    std::vector<float> variance;
    std::vector<int> runs;  // the first symbol of each kProbeLength that have a mean other than 0

    int size() const { return static_cast<int>(mean.size()); }
};

// A data symbol as the equaliser sees it: its unbiased estimate, over that estimate's variance.
using Evidence = Samples;

// The preamble and the probes. The prekey counts as unknown, since its level may differ.
const Beliefs& known_symbols(const Mode& mode);

// The known symbols, and the data that these channel bits imply.
Beliefs expected_symbols(const Mode& mode, const SoftBits& channel_bits);

// What the evidence adds, for each channel bit, to `prior`.
SoftBits demap(const Mode& mode, const Evidence& evidence, const SoftBits& prior);

}  // namespace aeromodem::hfdl
