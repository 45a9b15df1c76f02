#include "dsp/hfdl/estimator.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dsp/hfdl/baseband.h"
#include "dsp/hfdl/path_search.h"
#include "dsp/hfdl/readings.h"

namespace aeromodem::hfdl {
namespace {

constexpr size_t kMostPaths = 4;
constexpr int kMostRounds = 6;
constexpr double kSettledSymbols = 0.02;
constexpr double kLeastMove = 0.002;  // symbols; the filter's times are rounded by as much
constexpr double kSettledNoiseRatio = 0.7;
constexpr double kLeastNoise = 2e-4;  // 40 dB under the signal, near the model's own error
constexpr double kDriftDeviation = 50e-6;
constexpr double kLargestDrift = 250e-6;
constexpr double kLargestDelay = kLongestDelay + 0.5;
constexpr double kLargestStep = 0.3;  // symbols; further out, the slope says little of the distance
// The negative second derivative of the raised cosine at its peak.
constexpr double kCurvature = kPi * kPi / 3 + (kPi * kPi - 8) * kRollOff * kRollOff;
static_assert(kBurstMargin >=
              2 * (kLargestDelay + kLargestDrift * kModes.back().burst_symbols() / 2) +
                  kFilterReach);

GainTrack fit_gain(GainTrack gain, const Readings& readings) {
    std::vector<GainObservation> seen(readings.cells.size());
    std::ranges::transform(readings.cells, seen.begin(), [&](const Reading& reading) {
        const auto& [symbol, sums] = reading;
        return GainObservation{symbol / kCellSymbols, sums.weight,
                               sums.residual + sums.weight * gain.at(symbol)};
    });
    gain.fit(std::move(seen));
    return gain;
}

// A weighted straight line through a path's timing errors, against symbols from the middle.
struct TimingErrors {
    double weight = 1;  // the prior: a path is within about a symbol of where it was found
    double time = 0, time_squared = 0, error = 0, error_time = 0;

    TimingErrors(const GainTrack& gain, const Readings& readings, const Beliefs& symbols) {
        for (const auto& [symbol, sums] : readings.cells) {
            const Sample expected = gain.at(symbol);
            const double t = symbol - symbols.size() / 2;
            const double w = 2 * kCurvature * sums.weight * std::norm(expected);
            const double e = 2 * std::real(std::conj(expected) * sums.slope);
            weight += w;
            time += w * t;
            time_squared += w * t * t;
            error += e;
            error_time += e * t;
        }
    }

    double drift_weight() const { return time_squared - time * time / weight; }
    double drift_pull() const { return error_time - error * time / weight; }
    double delay_step(double drift_step) const { return (error - time * drift_step) / weight; }
};

// Timings index the signal, so unlike std::clamp this must not let a NaN through.
double limited(double value, double limit) { return std::fmin(std::fmax(value, -limit), limit); }

// The paths share one drift, which is the clock's.
std::vector<Timing> corrected_timings(const ChannelModel& model,
                                      const std::vector<TimingErrors>& errors) {
    const double drift = model.paths.front().timing.drift;
    double weight = 1 / (kDriftDeviation * kDriftDeviation), pull = -drift * weight;
    for (const TimingErrors& path : errors) {
        weight += path.drift_weight();
        pull += path.drift_pull();
    }
    const double new_drift = limited(drift + pull / weight, kLargestDrift);
    std::vector<Timing> timings;
    for (size_t i = 0; i < errors.size(); ++i) {
        const double step = limited(errors[i].delay_step(new_drift - drift), kLargestStep);
        timings.push_back({limited(model.paths[i].timing.delay + step, kLargestDelay), new_drift});
    }
    return timings;
}

// The likeliest noise, once a path has taken a new gain.
double measure_noise(const ChannelModel& model, const Path& path, const GainTrack& gain,
                     const Readings& readings) {
    double excess = readings.noise_excess, weight = 0;
    for (const auto& [symbol, sums] : readings.cells) {
        const Sample change = gain.at(symbol) - path.gain.at(symbol);
        excess += sums.noise_weight * std::norm(change) -
                  2 * std::real(std::conj(change) * sums.noise_residual);
        weight += sums.noise_weight;
    }
    return std::max({kLeastNoise, model.noise / 30, excess / weight});
}

void refine_until_settled(ChannelModel& model) {
    for (int round = 0; round < kMostRounds; ++round) {
        const double noise = model.noise;
        const bool settled =
            refine(model) < kSettledSymbols && model.noise > kSettledNoiseRatio * noise;
        if ((settled && round > 0) || model.noise <= kLeastNoise) return;
    }
}

}  // namespace

double refine(ChannelModel& model) {
    std::vector<TimingErrors> errors;
    double noise = 0;
    // The newest path goes first, since its absence spoils the readings of the others. None is read
    // after the oldest, so its gain and its timing change the residual together.
    std::optional<Path> oldest;
    for (auto path = model.paths.rbegin(); path != model.paths.rend(); ++path) {
        const Readings readings = read_path(model, *path);
        GainTrack gain = fit_gain(path->gain, readings);
        errors.emplace(errors.begin(), gain, readings, model.symbols);
        noise = measure_noise(model, *path, gain, readings);
        Path before{path->timing, std::exchange(path->gain, std::move(gain))};
        if (path + 1 == model.paths.rend()) {
            oldest = std::move(before);
        } else {
            replace_in_residual(model, before, *path);
        }
    }
    model.noise = noise;

    const std::vector<Timing> timings = corrected_timings(model, errors);
    const double total_power = model.signal_power();
    double largest_change = 0;
    for (size_t i = 0; i < timings.size(); ++i) {
        Path& path = model.paths[i];
        const double change =
            std::abs(timings[i].delay - path.timing.delay) +
            std::abs(timings[i].drift - path.timing.drift) * model.symbols.size() / 2;
        if (total_power > 0) {
            largest_change =
                std::max(largest_change, change * std::sqrt(path.gain.power() / total_power));
        }
        if (change < kLeastMove) continue;
        if (i > 0) put_back(model, path);
        path.timing = timings[i];
        if (i > 0) take_out(model, path);
    }
    replace_in_residual(model, *oldest, model.paths.front());
    return largest_change;
}

ChannelModel estimate_channel(Samples signal, const Mode& mode) {
    ChannelModel model{known_symbols(mode), {}, std::move(signal)};
    std::optional<Path> path = Path{{}, GainTrack(model.symbols.size() / kCellSymbols, 1)};
    while (path) {
        model.paths.push_back(std::move(*path));
        refine_until_settled(model);
        path = model.paths.size() < kMostPaths ? find_path(model) : std::nullopt;
    }
    return model;
}

}  // namespace aeromodem::hfdl
