// Finds a burst by its two A sequences, and its mode by M1. The prekey may be cut, so it isn't
// used.
#pragma once

#include <optional>

#include "dsp/hfdl/format.h"

namespace aeromodem::hfdl {

struct Detection {
    int position;  // the sample of the first symbol of A, on one of the paths
    double offset_hz;
    // The likeliest first. There are more if an echo, about 10 symbols late, leaves a doubt.
    std::vector<const Mode*> modes;
    bool clear;  // noise now and then passes for a preamble, but never for a clear one
};

// In samples. A search reads from kSearchBefore before its start to kSearchAfter after it. If it
// finds nothing, no burst has its first A in the first kSearchStride.
constexpr int kSearchBefore = 64;
constexpr int kSearchAfter = 2624;
constexpr int kSearchStride = 1200;

std::optional<Detection> search(const Sample* start);

}  // namespace aeromodem::hfdl
