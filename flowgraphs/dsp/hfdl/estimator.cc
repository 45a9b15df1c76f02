#include "dsp/hfdl/estimator.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/baseband.h"
#include "dsp/hfdl/path_search.h"
#include "dsp/vectors.h"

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

// For each symbol on a path, the power that the uncertain part of any symbol on any path adds.
std::vector<float> leakage(const ChannelModel& model, const Path& path) {
    const int symbols = model.symbols.size();
    std::vector<float> leaked(symbols), source(symbols);
    for (const Path& other : model.paths) {
        for (int n = 0; n < symbols; ++n) {
            source[n] = model.symbols.variance[n] * std::norm(other.gain.at(n));
        }
        const double lead = path.timing.delay - other.timing.delay;
        const int reach = &other == &path ? 0 : kOverlapReach;
        const int nearest = static_cast<int>(std::lround(lead));
        for (int lag = nearest - reach; lag <= nearest + reach; ++lag) {
            const float share = std::pow(pulse_overlap(lead - lag), 2);
            for (int n = std::max(0, -lag); n < std::min(symbols, symbols - lag); ++n) {
                leaked[n] += share * source[n + lag];
            }
        }
    }
    return leaked;
}

// One symbol of which something is known, read on one path with the other paths taken away.
struct Reading {
    int symbol;
    Sample value;
    Sample residual_slope;
    float leaked;
    float weight;
};

AEROMODEM_VECTORISED std::vector<Reading> read_path(const ChannelModel& model, const Path& path) {
    const Interpolator &pulse = matched_filter(), &slope = matched_filter_slope();
    const std::vector<float> leaked = leakage(model, path);
    const int symbols = model.symbols.size();
    std::vector<Reading> readings;
    readings.reserve(symbols);
    for (int n = 0; n < symbols; ++n) {
        const Sample mean = model.symbols.mean[n];
        if (mean == 0.f) continue;
        const double position = path.timing.position(n, symbols);
        readings.push_back({n, pulse.at(model.residual, position) + mean * path.gain.at(n),
                            slope.at(model.residual, position), leaked[n],
                            1 / (static_cast<float>(model.noise) + leaked[n])});
    }
    return readings;
}

GainTrack fit_gain(GainTrack gain, const std::vector<Reading>& readings, const Beliefs& symbols) {
    std::vector<GainObservation> cells(symbols.size() / kCellSymbols);
    for (const Reading& reading : readings) {
        const Sample mean = symbols.mean[reading.symbol];
        GainObservation& cell = cells[reading.symbol / kCellSymbols];
        cell.weight += reading.weight * std::norm(mean);
        cell.weighted += reading.weight * std::conj(mean) * reading.value;
    }
    gain.fit(cells);
    return gain;
}

// A weighted straight line through a path's timing errors, against symbols from the middle.
struct TimingErrors {
    double weight = 1;  // the prior: a path is within about a symbol of where it was found
    double time = 0, time_squared = 0, error = 0, error_time = 0;

    TimingErrors(const Path& path, const std::vector<Reading>& readings, const Beliefs& symbols) {
        for (const Reading& reading : readings) {
            const Sample expected = symbols.mean[reading.symbol] * path.gain.at(reading.symbol);
            const double t = reading.symbol - symbols.size() / 2;
            const double w = 2 * kCurvature * reading.weight * std::norm(expected);
            const double e =
                2 * reading.weight * std::real(std::conj(expected) * reading.residual_slope);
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

// The likeliest noise, from the symbols that are known for certain.
double measure_noise(const ChannelModel& model, const Path& path,
                     const std::vector<Reading>& readings) {
    double excess = 0, weight = 0;
    for (const Reading& reading : readings) {
        if (model.symbols.variance[reading.symbol] > 0) continue;
        const Sample expected = model.symbols.mean[reading.symbol] * path.gain.at(reading.symbol);
        const double w = reading.weight * reading.weight;
        excess += w * (std::norm(reading.value - expected) - reading.leaked);
        weight += w;
    }
    return std::max({kLeastNoise, model.noise / 30, excess / weight});
}

void refine_until_settled(ChannelModel& model) {
    for (int round = 0; round < kMostRounds; ++round) {
        const double noise = model.noise;
        const bool settled =
            refine(model) < kSettledSymbols && model.noise > kSettledNoiseRatio * noise;
        if (settled && round > 0) return;
    }
}

}  // namespace

double refine(ChannelModel& model) {
    std::vector<TimingErrors> errors;
    double noise = 0;
    // The newest path goes first, since its absence spoils the readings of the others.
    for (auto path = model.paths.rbegin(); path != model.paths.rend(); ++path) {
        const std::vector<Reading> readings = read_path(model, *path);
        change_gain(model, *path, fit_gain(path->gain, readings, model.symbols));
        errors.emplace(errors.begin(), *path, readings, model.symbols);
        noise = measure_noise(model, *path, readings);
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
        add_to_residual(model, path, 1);
        path.timing = timings[i];
        add_to_residual(model, path, -1);
    }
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
