// The seeded channel: what one receiver hears of bursts that overlap or lie close together.
#pragma once

#include <random>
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

// One scene's crossing.
class Channel {
public:
    Channel(const Waveform& waveform, Scene scene);

    // The time of the first sample that `propagate` gives: a seeded lead-in before the first burst.
    double start_s() const { return start_s_; }
    std::size_t paths() const { return scene_.paths.size(); }

    // `bursts` are a Modulator's samples at the waveform's own rate, in the order of the paths.
    Samples propagate(const std::vector<std::span<const Sample>>& bursts) &&;

private:
    const Waveform& waveform_;
    Scene scene_;
    std::mt19937_64 random_;
    double start_s_;
};

}  // namespace aeromodem
