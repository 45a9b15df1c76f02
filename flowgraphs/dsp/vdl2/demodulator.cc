#include "dsp/vdl2/demodulator.h"

#include <algorithm>
#include <cmath>
#include <utility>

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
constexpr float kLargestSquarable = 1e18;
// The sync word leaves the frequency uncertain by some 10 Hz, and a few early wrong decisions can
// then lead a loop astray. So three loops start, and the one that fits best goes on.
constexpr std::array kStartingOffsetsHz{0.0, -30.0, 30.0};

constexpr float kRadPerStep = 2 * kPi / kPhases;
constexpr float kFixedStep = 1 << 28;  // a phase step, where the carrier is an integer
constexpr double kMiddle = (kStretchSymbols - 1) / 2.0;
constexpr double kFromSyncMiddle = (kSyncSymbols + 1) / 2.0;  // to the first symbol after the word
constexpr std::size_t kSettledStretches = 128;

template <typename Value>
using PerSymbol = std::array<Value, kStretchSymbols>;

struct StretchGains {
    PerSymbol<float> carrier_value, carrier_drift;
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
        for (int i = 0; i < kStretchSymbols; ++i) {
            const Tracker::Gains next = carrier.next();
            gains.carrier_value[i] = next.value;
            gains.carrier_drift[i] = next.drift;
        }
        gains.clock = clock.next();
    }
    return all;
}();

float total(const PerSymbol<float>& values) {
    static_assert(kStretchSymbols == 2 * kLanes);
    return sum_of_lanes(load(&values[0]) + load(&values[kLanes]));
}

// The loops of one burst. `baseband` has had the sync word's estimate of the carrier removed.
class Loops {
public:
    Loops(const Samples& baseband, double sync_position, Sample sync_gain, double offset_hz)
        : baseband_(&baseband),
          offset_hz_(offset_hz),
          position_(sync_position + (kSyncSymbols + kMiddle) * kSamplesPerSymbol),
          carrier_drift_(kFixedStep * kPhases * offset_hz / kSymbolRateHz),
          carrier_(kFixedStep * std::arg(sync_gain) / kRadPerStep +
                   kFromSyncMiddle * carrier_drift_),
          first_carrier_(carrier_),
          least_level_(std::max(std::abs(sync_gain) / 100, 1e-20f)),
          level_(std::max(std::abs(sync_gain), least_level_)) {}

    AEROMODEM_WIDE void run_to(std::size_t symbols) {
        std::size_t done = decisions_.size();
        if (done >= symbols) return;
        decisions_.resize(symbols + kStretchSymbols);
        stretches_.reserve(symbols / kStretchSymbols + 1);
        for (; done < symbols; done += kStretchSymbols) {
            decide_stretch(std::min<std::size_t>(kStretchSymbols, symbols - done),
                           &decisions_[done]);
        }
        decisions_.resize(symbols);
    }

    double misfit() const { return misfit_; }

    Demodulated result(Samples&& baseband, double removed_hz) && {
        const double symbols = decisions_.size();
        const double turns_per_symbol =
            (carrier_ - first_carrier_) / symbols / (kFixedStep * kPhases);
        return {std::move(decisions_),
                misfit_ / symbols,
                removed_hz + turns_per_symbol * kSymbolRateHz,
                std::move(baseband),
                std::move(stretches_),
                offset_hz_};
    }

private:
    // Writes a whole stretch of decisions, of which the first `count` are the burst's.
    void decide_stretch(int count, Decision* decisions) {
        const StretchGains& gains = kGains[std::min(stretches_.size(), kSettledStretches)];
        receive_filter().read(*baseband_, position_ - kMiddle * kSamplesPerSymbol,
                              kSamplesPerSymbol, symbols_);
        PerSymbol<float> angles, sizes, weights;
        const float level = level_;
#pragma GCC unroll 1
        for (int i = 0; i < kStretchSymbols; ++i) {
            const float real = symbols_[i].real(), imag = symbols_[i].imag();
            angles[i] = angle_rad(real, imag) * (1 / kRadPerStep);
            sizes[i] = std::sqrt(real * real + imag * imag) / level;
            weights[i] = std::min(sizes[i], kLargestSize);
        }
        const double mean_carrier = follow_carrier(count, gains, weights, angles);

        // Each symbol, capped, as if it had been sent with phase 0.
        PerSymbol<float> along, across, margins, misfits;
        PerSymbol<int> phases, second_phases;
#pragma GCC unroll 1
        for (int i = 0; i < kStretchSymbols; ++i) {
            const float nearest = std::rint(angles[i]);
            const Sample turn = phasor_near_one((angles[i] - nearest) * kRadPerStep);
            const Decision decision =
                decision_near(wrap_phase(static_cast<int>(nearest)), sizes[i] * turn);
            phases[i] = decision.phase;
            second_phases[i] = decision.second_phase;
            margins[i] = decision.margin;
            const float misfit = std::norm(std::min(sizes[i], kLargestSquarable) * turn - 1.f);
            misfits[i] = i < count ? misfit : 0;
            along[i] = weights[i] * turn.real();
            across[i] = weights[i] * turn.imag();
        }
#pragma GCC unroll 1
        for (int i = 0; i < kStretchSymbols; ++i) {
            decisions[i].phase = phases[i];
            decisions[i].second_phase = second_phases[i];
            decisions[i].margin = margins[i];
        }
        misfit_ += total(misfits);
        if (count < kStretchSymbols) return;

        const double late =
            earliness(phases, along, across) * (kSamplesPerSymbol / kTimingSlope / kStretchSymbols);
        const Sample mean = Sample(total(along), total(across)) / float{kStretchSymbols};
        stretches_.push_back(
            {position_ + late, mean_carrier * kRadPerStep + mean.imag(), level_ * mean.real()});
        clock_drift_ += gains.clock.drift * late;
        position_ += kStretchSymbols * kSamplesPerSymbol + gains.clock.value * late + clock_drift_;
        level_ = std::max(least_level_, level_ * (1 + kLevelGain * (mean.real() - 1)));
    }

    // Each decision moves the carrier for the next, so this is kept short: it works on angles, as
    // integers, whose overflow takes off the nearest phase. It leaves the angles with the carrier
    // taken off, and gives the carrier's mean over the stretch.
    double follow_carrier(int count, const StretchGains& gains, const PerSymbol<float>& weights,
                          PerSymbol<float>& angles) {
        constexpr int kWholeBits = 4, kGainBits = 30;
        constexpr float kFullGain = 1 << kGainBits;
        PerSymbol<std::int32_t> fixed, to_carrier, to_drift;
#pragma GCC unroll 1
        for (int i = 0; i < kStretchSymbols; ++i) {
            fixed[i] = angles[i] * kFixedStep;
            to_carrier[i] =
                (gains.carrier_value[i] + gains.carrier_drift[i]) * weights[i] * kFullGain;
            to_drift[i] = gains.carrier_drift[i] * weights[i] * kFullGain;
        }
        static_assert(kFixedStep == 1 << (32 - kWholeBits));
        std::int64_t carrier = carrier_, drift = carrier_drift_, moved = 0;
#pragma GCC unroll 4
        for (int i = 0; i < count; ++i) {
            fixed[i] = static_cast<std::int32_t>(fixed[i] - carrier);
            const std::int64_t error = static_cast<std::int32_t>(fixed[i] << kWholeBits);
            moved += carrier - carrier_;
            carrier = (carrier + drift) + (to_carrier[i] * error >> (kGainBits + kWholeBits));
            drift += to_drift[i] * error >> (kGainBits + kWholeBits);
        }
#pragma GCC unroll 1
        for (int i = 0; i < kStretchSymbols; ++i) angles[i] = fixed[i] * (1 / kFixedStep);
        carrier_drift_ = drift;
        return (std::exchange(carrier_, carrier) + static_cast<double>(moved) / count) / kFixedStep;
    }

    // The Mueller-Müller detector, summed over the stretch.
    float earliness(const PerSymbol<int>& phases, const PerSymbol<float>& along,
                    const PerSymbol<float>& across) {
        constexpr float d = kDiagonal;
        constexpr Floats kCosines{1, d, 0, -d, -1, -d, 0, d}, kSines{0, d, 1, d, 0, -d, -1, -d};
        // Each lane's predecessor. `last` holds the vector before, and moves on.
        const auto before = [](Floats& last, Floats now) {
            return __builtin_shufflevector(std::exchange(last, now), now, 7, 8, 9, 10, 11, 12, 13,
                                           14);
        };
        Floats sum{};
        for (int i = 0; i < kStretchSymbols; i += kLanes) {
            const Floats phase = load(&phases[i]), real = load(&along[i]), imag = load(&across[i]);
            const Words step = Words(phase) - Words(before(last_phases_, phase));
            sum += (real - before(last_along_, real)) * __builtin_shuffle(kCosines, step) -
                   (imag + before(last_across_, imag)) * __builtin_shuffle(kSines, step);
        }
        return sum_of_lanes(sum);
    }

    const Samples* baseband_;
    double offset_hz_;
    double position_;         // of the middle of the next stretch
    double clock_drift_ = 0;  // samples in a stretch
    std::int64_t carrier_drift_;
    std::int64_t carrier_;
    std::int64_t first_carrier_;
    float least_level_;
    float level_;
    PerSymbol<Sample> symbols_;
    Floats last_along_ = Floats{} + 1, last_across_{};
    Floats last_phases_ = Floats(Words{} + unsigned{kSyncPhases.back()});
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

Demodulated demodulate(std::span<const Sample> samples, const Sync& sync, std::size_t symbols,
                       std::optional<double> loop_hz) {
    const long first = static_cast<long>(sync.position) - kReceiveFilterReach;
    const long count = kReceiveFilterReach + samples_needed(symbols);
    // The zeros keep the last stretch off the filter's slow way over an edge.
    Samples baseband(count + (kStretchSymbols + 1) * kSamplesPerSymbol, 0);
    std::copy_n(&samples[first], count, baseband.begin());
    rotate(std::span(baseband).first(count), -sync.carrier_rad);
    const Sample gain = gain_on_sync_word(baseband, sync.position - first);

    std::optional<Loops> best;
    for (const double offset_hz : kStartingOffsetsHz) {
        if (loop_hz && offset_hz != *loop_hz) continue;
        Loops loops(baseband, sync.position - first, gain, offset_hz);
        loops.run_to(kOpeningSymbols);
        if (!best || loops.misfit() < best->misfit()) best = std::move(loops);
    }
    best->run_to(symbols);
    return std::move(*best).result(std::move(baseband),
                                   sync.carrier_rad * kSampleRateHz / (2 * kPi));
}

}  // namespace aeromodem::vdl2
