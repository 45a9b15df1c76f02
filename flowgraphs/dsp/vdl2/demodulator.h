// Coherent detection of one burst, with the carrier and the symbol clock tracked throughout.
#pragma once

#include "dsp/vdl2/decisions.h"

namespace aeromodem::vdl2 {

// The clock and the level are corrected once in so many symbols, which are filtered together.
inline constexpr int kStretchSymbols = 16;
// The symbols after the sync word over which the carrier loop is chosen. Every burst has as many.
inline constexpr std::size_t kOpeningSymbols = 3 * kStretchSymbols;

// What a stretch's own symbols show, at its middle.
struct Stretch {
    double position;  // in the baseband
    double phase_rad;
    double level;
};

struct Demodulated {
    std::vector<Decision> decisions;
    double noise;  // the symbols' mean squared distance from their decisions
    double carrier_offset_hz;
    Samples baseband;  // with the sync word's estimate of the carrier removed
    std::vector<Stretch> stretches;
    double loop_hz;  // where the carrier loop started, from that estimate

    // Es/N0. It reads high where many decisions are wrong, below some 12 dB.
    double snr_db() const { return kReceiveFilterLossDb - 10 * std::log10(noise); }
};

// How many samples from the sync word's position on `demodulate` needs, at the slowest clock.
long samples_needed(std::size_t symbols);

// Decides `symbols` symbols after the sync word, and never fewer than the opening ones. With the
// `loop_hz` of an earlier call, only that loop is run.
Demodulated demodulate(std::span<const Sample> samples, const Sync& sync, std::size_t symbols,
                       std::optional<double> loop_hz = {});

}  // namespace aeromodem::vdl2
