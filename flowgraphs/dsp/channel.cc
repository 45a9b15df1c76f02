#include "dsp/channel.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "dsp/modulator.h"
#include "dsp/noise.h"
#include "dsp/oscillator.h"
#include "dsp/vectors.h"

namespace aeromodem {
namespace {

constexpr double kShortestLeadInSymbols = 32;
constexpr double kLongestLeadInSymbols = 96;
constexpr double kLeadOutSymbols = 48;

using Random = std::mt19937_64;

double draw_start_s(const Waveform& waveform, const Scene& scene, Random& random) {
    std::uniform_real_distribution lead_in(kShortestLeadInSymbols, kLongestLeadInSymbols);
    const Path first = std::ranges::min(scene.paths, {}, &Path::start_s);
    return first.start_s - pulse_tail_s(waveform) - lead_in(random) / waveform.symbol_rate_hz();
}

AEROMODEM_VECTORISED void multiply(std::span<Sample> samples, const Samples& gains) {
    for (std::size_t n = 0; n < samples.size(); ++n) samples[n] *= gains[n];
}

AEROMODEM_VECTORISED void add(std::span<Sample> sum, const Samples& samples) {
    for (std::size_t n = 0; n < samples.size(); ++n) sum[n] += samples[n];
}

// Adds a burst to `air`, whose first sample is at `air_start_s`, and makes room for it.
void add_burst(const Waveform& waveform, std::span<const Sample> burst, const Path& path,
               const std::optional<Fading>& fading, double phase_rad, double air_start_s,
               Samples& air) {
    const double rate_hz = waveform.sample_rate_hz();
    const double pace = 1 + path.clock_offset_ppm * 1e-6;
    const double begin = (path.start_s - air_start_s - pulse_tail_s(waveform) / pace) * rate_hz;
    const double echo_delay = fading ? fading->delay_s * rate_hz : 0;
    const auto first = static_cast<std::size_t>(begin);
    const auto end = static_cast<std::size_t>(begin + burst.size() / pace + echo_delay);
    const auto lead_out =
        static_cast<std::size_t>(kLeadOutSymbols * rate_hz / waveform.symbol_rate_hz());

    const auto hear_ray = [&](int ray, double delay, std::span<Sample> heard) {
        fractional_delay().read(burst, (first - delay - begin) * pace, pace, heard);
        if (!fading) return;
        const double first_s = air_start_s + first / rate_hz;
        multiply(heard, path_gains(*fading, path.fading_seed, ray, first_s, rate_hz, heard.size()));
    };
    const auto hear = [&](std::span<Sample> heard) {
        hear_ray(0, 0, heard);
        if (fading) {
            Samples echo(heard.size(), 0);
            hear_ray(1, echo_delay, echo);
            add(heard, echo);
        }
        rotate(heard, 2 * kPi * path.carrier_offset_hz / rate_hz, phase_rad,
               std::pow(10, path.gain_db / 20));
    };
    if (air.empty()) {
        air = Samples(end + lead_out, 0);
        return hear(std::span(air).subspan(first, end - first));
    }
    Samples heard(end - first, 0);
    hear(heard);
    air.resize(std::max(air.size(), end + lead_out));
    add(std::span(air).subspan(first), heard);
}

}  // namespace

Channel::Channel(const Waveform& waveform, Scene scene)
    : waveform_(waveform), scene_(std::move(scene)), random_(scene_.seed) {
    if (scene_.paths.empty()) throw std::invalid_argument("a scene needs at least one burst");
    start_s_ = draw_start_s(waveform_, scene_, random_);
}

Samples Channel::propagate(const std::vector<std::span<const Sample>>& bursts) && {
    if (bursts.size() != paths())
        throw std::invalid_argument("a scene needs one burst for each path");
    const double rate_hz = waveform_.sample_rate_hz();

    Samples air;
    std::uniform_real_distribution phase_rad(0.0, 2 * kPi);
    for (std::size_t i = 0; i < bursts.size(); ++i) {
        add_burst(waveform_, bursts[i], scene_.paths[i], scene_.fading, phase_rad(random_),
                  start_s_, air);
    }
    if (scene_.snr_db) {
        const double in_band_power = std::pow(10, -*scene_.snr_db / 10);
        add_noise(in_band_power * rate_hz / waveform_.noise_bandwidth_hz(), random_, air);
    }
    const auto sample_at = [&](double time_s) {
        const double index = std::ceil((time_s - start_s_) * rate_hz);
        return air.begin() + static_cast<long>(std::clamp<double>(index, 0, air.size()));
    };
    for (const auto& [from_s, to_s] : scene_.blanked_s) {
        if (from_s < to_s) std::fill(sample_at(from_s), sample_at(to_s), Sample{});
    }
    return air;
}

}  // namespace aeromodem
