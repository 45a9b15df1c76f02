// Finds sync words: a cheap differential correlation proposes, and a coherent one confirms.
#pragma once

#include <span>

#include "dsp/vdl2/filters.h"

namespace aeromodem::vdl2 {

// What a sync word says about its burst. Positions are in samples.
struct Sync {
    double position;        // of the centre of the word's first symbol
    double carrier_rad;     // the carrier's advance in one sample
    float share_of_energy;  // how much of the signal there the sync word explains
};

inline constexpr int kSyncSamples = kSyncSymbols * kSamplesPerSymbol;
// A search or a demodulator reads this many samples on either side of the symbols it needs.
inline constexpr int kGuardSamples = kReceiveFilterReach + 3 * kSamplesPerSymbol;

// The sync word's phases, when the last ramp symbol has phase 0.
inline constexpr std::array<int, kSyncSymbols> kSyncPhases = [] {
    std::array<int, kSyncSymbols> phases{};
    int phase = 0;
    for (int i = 0; i < kSyncSymbols; ++i) phases[i] = phase = wrap_phase(phase + kSyncSteps[i]);
    return phases;
}();

// The sync words that begin in the kSearchSamples from position `begin`, which is even.
inline constexpr long kSearchSamples = 256;
std::vector<Sync> find_syncs(std::span<const Sample> samples, long begin);

}  // namespace aeromodem::vdl2
