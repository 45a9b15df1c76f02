// Coherent detection of one burst, with the carrier and the symbol clock tracked throughout.
#pragma once

#include "dsp/vdl2/decisions.h"

namespace aeromodem::vdl2 {

// The symbols after the sync word over which the carrier loop is chosen. Every burst has as many.
inline constexpr std::size_t kOpeningSymbols = 48;

struct Demodulated {
    std::vector<Decision> decisions;
    double snr_db;  // Es/N0. It reads high where many decisions are wrong, below some 12 dB.
    double carrier_offset_hz;
};

// How many samples from the sync word's position on `demodulate` needs, at the slowest clock.
long samples_needed(std::size_t symbols);

// Decides `symbols` symbols after the sync word, and never fewer than the opening ones.
Demodulated demodulate(std::span<const Sample> samples, const Sync& sync, std::size_t symbols);

}  // namespace aeromodem::vdl2
