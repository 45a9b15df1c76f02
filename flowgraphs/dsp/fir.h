// The inner loops of a FIR filter with fixed taps.
#pragma once

#include "dsp/types.h"

namespace aeromodem {

// Output i is the sum of input[i · stride + n] · tap n, and goes to output[i · spacing].
//
// On every CPU its terms are added in one order: each fourth, then the first of those four sums to
// the third and the second to the last, then those two. So the CPU changes no bit of it.
struct FirRun {
    const Sample* input;  // finite, and readable for kFirOverrun samples after the last tap's
    long stride;
    const float* taps;  // each twice: for I and for Q
    long tap_count;     // a multiple of 4
    Sample* output;
    long spacing;
    long count;  // at least kShortestFirRun
};

inline constexpr long kFirOverrun = 3;
inline constexpr long kShortestFirRun = 16;

void filter_run(const FirRun& run);
// The same without AVX-512, which `filter_run` uses if the CPU has it.
void filter_run_narrowly(const FirRun& run);

}  // namespace aeromodem
