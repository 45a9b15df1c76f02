// The seeded channel: what one receiver hears of bursts that overlap or lie close together.
#pragma once

#include <utility>

#include "dsp/watterson.h"
#include "dsp/waveform.h"

namespace aeromodem {

// How one burst reaches the receiver.
struct Path {
    double start_s = 0;  // of its first symbol period
    double gain_db = 0;
    double carrier_offset_hz = 0;
    double clock_offset_ppm = 0;  // positive when the transmitter's clock is fast
    std::uint64_t fading_seed = 0;
};

struct Scene {
    std::vector<Path> paths;  // one for each burst, and at least one
    std::uint64_t seed = 0;   // fixes the noise, the carrier phases and the lead-in
    // For a 0 dB path, in the waveform's noise bandwidth. Without it there is no noise.
    std::optional<double> snr_db;
    std::vector<std::pair<double, double>> blanked_s;  // the receiver hears nothing in these
    std::optional<Fading> fading;
};

// The time of the first sample that `propagate` gives: a seeded lead-in before the first burst.
double scene_start_s(const Waveform& waveform, const Scene& scene);

// `bursts` are a Modulator's samples at the waveform's own rate, in the order of the paths.
Samples propagate(const Waveform& waveform, const Scene& scene, const std::vector<Samples>& bursts);

}  // namespace aeromodem
