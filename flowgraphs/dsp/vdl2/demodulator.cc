#include "dsp/vdl2/demodulator.h"

#include <algorithm>
#include <cmath>

#include "dsp/oscillator.h"
#include "dsp/trigonometry.h"
#include "dsp/vdl2/tracker.h"
#include "dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

constexpr double kSlowestClock = 300e-6;
// Wide enough for a carrier that moves by 500 Hz/s, which the standard allows.
constexpr double kCarrierBandwidth = 0.025;
constexpr double kClockBandwidth = 0.003;
// A clock 100 ppm off, against a timing detector whose error is a tenth of a symbol.
constexpr double kClockDriftVariance = 1e-6;
// The Mueller-Müller detector's output for a timing error of one symbol, with this pulse.
constexpr float kTimingSlope = 1.7;
constexpr float kLevelGain = 0.15;
// A symbol counts as no larger, so that an impulse or a colliding burst can't throw the loops far.
constexpr float kLargestSize = 1.5;
// The sync word leaves the frequency uncertain by some 10 Hz, and a few early wrong decisions can
// then lead a loop astray. So three loops start, and the one that fits best goes on.
constexpr std::array kStartingOffsetsHz{0.0, -30.0, 30.0};

constexpr float kRadPerStep = 2 * kPi / kPhases;
constexpr double kMiddle = (kStretchSymbols - 1) / 2.0;
constexpr double kFromSyncMiddle = (kSyncSymbols + 1) / 2.0;  // to the first symbol after the word
constexpr std::size_t kSettledStretches = 128;

template <typename Value>
using PerSymbol = std::array<Value, kStretchSymbols>;

struct StretchGains {
    PerSymbol<Tracker::Gains> carrier;
    Tracker::Gains clock;
};

const std::vector<StretchGains> kGains = [] {
    // The carrier's variances are those of a straight line fitted to the sync word.
    constexpr double n = kSyncSymbols, kDriftVariance = 12 / (n * (n * n - 1));
    Tracker carrier{.value_variance = 1 / n + kFromSyncMiddle * kFromSyncMiddle * kDriftVariance,
                    .drift_variance = kDriftVariance,
                    .covariance = kFromSyncMiddle * kDriftVariance,
                    .settled_bandwidth = kCarrierBandwidth};
    constexpr double m = kStretchSymbols;
    Tracker clock{.value_variance = m / n,
                  .drift_variance = kClockDriftVariance * m * m * m,
                  .settled_bandwidth = kClockBandwidth * m};
    std::vector<StretchGains> all(kSettledStretches + 1);
    for (StretchGains& gains : all) {
        for (Tracker::Gains& each : gains.carrier) each = carrier.next();
        gains.clock = clock.next();
    }
    return all;
}();

// The loops of one burst. `baseband` has had the sync word's estimate of the carrier removed.
class Loops {
public:
    Loops(const Samples& baseband, double sync_position, Sample sync_gain, double offset_hz)
        : baseband_(&baseband),
          position_(sync_position + (kSyncSymbols + kMiddle) * kSamplesPerSymbol),
          carrier_drift_(kPhases * offset_hz / kSymbolRateHz),
          carrier_(std::arg(sync_gain) / kRadPerStep + kFromSyncMiddle * carrier_drift_),
          first_carrier_(carrier_),
          least_level_(std::max(std::abs(sync_gain) / 100, 1e-20f)),
          level_(std::max(std::abs(sync_gain), least_level_)) {}

    AEROMODEM_VECTORISED void run_to(std::size_t symbols) {
        decisions_.reserve(symbols + kStretchSymbols);
        stretches_.reserve(symbols / kStretchSymbols + 1);
        while (decisions_.size() < symbols) {
            decide_stretch(std::min<std::size_t>(kStretchSymbols, symbols - decisions_.size()));
        }
    }

    double misfit() const { return misfit_; }

    Demodulated result(Samples&& baseband, double removed_hz) && {
        const double symbols = decisions_.size();
        const double turns_per_symbol = (carrier_ - first_carrier_) / kPhases / symbols;
        return {std::move(decisions_), misfit_ / symbols,
                removed_hz + turns_per_symbol * kSymbolRateHz, std::move(baseband),
                std::move(stretches_)};
    }

private:
    void decide_stretch(int count) {
        const StretchGains& gains = kGains[std::min(stretches_.size(), kSettledStretches)];
        PerSymbol<Sample> symbols;
        receive_filter().read(*baseband_, position_ - kMiddle * kSamplesPerSymbol,
                              kSamplesPerSymbol, symbols);
        PerSymbol<float> angles, sizes, errors{};
        for (int i = 0; i < kStretchSymbols; ++i) {
            const float real = symbols[i].real(), imag = symbols[i].imag();
            angles[i] = angle_rad(real, imag) * (1 / kRadPerStep);
            sizes[i] = std::sqrt(real * real + imag * imag) / level_;
        }
        PerSymbol<int> phases{};
        const double mean_carrier = follow_carrier(count, gains, angles, sizes, phases, errors);

        PerSymbol<float> along, across;  // each symbol, as if it had been sent with phase 0
        for (int i = 0; i < kStretchSymbols; ++i) {
            const Sample turn = phasor_near_one(errors[i] * kRadPerStep);
            along[i] = turn.real();
            across[i] = turn.imag();
        }
        Sample sum;
        float early = 0;
        for (int i = 0; i < count; ++i) {
            const Sample turn(along[i], across[i]), aligned = sizes[i] * turn;
            const Sample capped = std::min(sizes[i], kLargestSize) * turn;
            const Sample step = kConstellation[wrap_phase(phases[i] - last_phase_)];
            decisions_.push_back(decision_near(phases[i], aligned));
            misfit_ += std::norm(std::complex<double>(aligned) - 1.0);
            sum += capped;
            early += real((capped - conj(last_)) * step);
            last_ = capped;
            last_phase_ = phases[i];
        }
        if (count < kStretchSymbols) return;

        const double late = early * (kSamplesPerSymbol / kTimingSlope / kStretchSymbols);
        const Sample mean = sum / float{kStretchSymbols};
        stretches_.push_back(
            {position_ + late, mean_carrier * kRadPerStep + mean.imag(), level_ * mean.real()});
        clock_drift_ += gains.clock.drift * late;
        position_ += kStretchSymbols * kSamplesPerSymbol + gains.clock.value * late + clock_drift_;
        level_ = std::max(least_level_, level_ * (1 + kLevelGain * (mean.real() - 1)));
    }

    // Each decision moves the carrier for the next, so this is kept short: it works on angles.
    // Gives the carrier's mean over the stretch.
    double follow_carrier(int count, const StretchGains& gains, const PerSymbol<float>& angles,
                          const PerSymbol<float>& sizes, PerSymbol<int>& phases,
                          PerSymbol<float>& errors) {
        const double turns = kPhases * std::rint(carrier_ / kPhases);
        float carrier = carrier_ - turns, drift = carrier_drift_, sum = 0;
        for (int i = 0; i < count; ++i) {
            const float angle = angles[i] - carrier, nearest = std::rint(angle);
            const float error = angle - nearest, weight = std::min(sizes[i], kLargestSize);
            const auto [to_value, to_drift] = gains.carrier[i];
            phases[i] = wrap_phase(static_cast<int>(nearest));
            errors[i] = error;
            sum += carrier;
            carrier = (carrier + drift) + (to_value + to_drift) * weight * error;
            drift += to_drift * weight * error;
        }
        carrier_ = turns + carrier;
        carrier_drift_ = drift;
        return turns + sum / count;
    }

    const Samples* baseband_;
    double position_;         // of the middle of the next stretch
    double clock_drift_ = 0;  // samples in a stretch
    float carrier_drift_;     // the carrier is counted in phase steps
    double carrier_;
    double first_carrier_;
    float least_level_;
    float level_;
    Sample last_ = 1;
    int last_phase_ = kSyncPhases.back();
    double misfit_ = 0;
    std::vector<Decision> decisions_;
    std::vector<Stretch> stretches_;
};

Sample gain_on_sync_word(const Samples& baseband, double position) {
    std::array<Sample, kSyncSymbols> word;
    receive_filter().read(baseband, position, kSamplesPerSymbol, word);
    Sample sum;
    for (int i = 0; i < kSyncSymbols; ++i) sum += word[i] * conj(kConstellation[kSyncPhases[i]]);
    return sum / float{kSyncSymbols};
}

}  // namespace

long samples_needed(std::size_t symbols) {
    const double nominal = (kSyncSymbols + std::max(symbols, kOpeningSymbols)) * kSamplesPerSymbol;
    return std::lround(nominal * (1 + kSlowestClock)) + kReceiveFilterReach;
}

Demodulated demodulate(std::span<const Sample> samples, const Sync& sync, std::size_t symbols) {
    const long first = static_cast<long>(sync.position) - kReceiveFilterReach;
    Samples baseband(&samples[first],
                     &samples[first] + kReceiveFilterReach + samples_needed(symbols));
    rotate(baseband, -sync.carrier_rad);
    const Sample gain = gain_on_sync_word(baseband, sync.position - first);

    std::optional<Loops> best;
    for (const double offset_hz : kStartingOffsetsHz) {
        Loops loops(baseband, sync.position - first, gain, offset_hz);
        loops.run_to(kOpeningSymbols);
        if (!best || loops.misfit() < best->misfit()) best = std::move(loops);
    }
    best->run_to(symbols);
    return std::move(*best).result(std::move(baseband),
                                   sync.carrier_rad * kSampleRateHz / (2 * kPi));
}

}  // namespace aeromodem::vdl2
