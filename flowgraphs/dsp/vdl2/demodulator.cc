#include "dsp/vdl2/demodulator.h"

#include <algorithm>
#include <cmath>

#include "dsp/oscillator.h"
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
constexpr float kLevelGain = 0.01;
// Errors are capped, so that an impulse or a colliding burst can't throw the loops far.
constexpr float kLargestError = 0.5;
// The sync word leaves the frequency uncertain by some 10 Hz, and a few early wrong decisions can
// then lead a loop astray. So three loops start, and the one that fits best goes on.
constexpr std::array kStartingOffsetsHz{0.0, -30.0, 30.0};

// By table, since the branches of a comparison would be unpredictable.
int nearest_phase(Sample symbol) {
    constexpr float kTanOfHalfStep = std::numbers::sqrt2_v<float> - 1;
    // Rows: on a diagonal, the I axis, the Q axis, the origin. Columns: the signs of I and Q.
    static constexpr int kPhase[4][4]{{1, 3, 7, 5}, {0, 4, 0, 4}, {2, 2, 6, 6}, {0, 0, 0, 0}};
    const float i = std::abs(symbol.real()), q = std::abs(symbol.imag());
    return kPhase[(q <= kTanOfHalfStep * i) + 2 * (i <= kTanOfHalfStep * q)]
                 [(symbol.real() < 0) + 2 * (symbol.imag() < 0)];
}

// A turn in steps so fine that their error is 67 dB under the signal.
constexpr long kPhasorSteps = 4096;
const Samples kPhasors = [] {
    Samples phasors(kPhasorSteps, 1);
    rotate(phasors, 2 * kPi / kPhasorSteps);
    return phasors;
}();

Sample phasor(double rad) {
    return kPhasors[static_cast<long>(std::rint(rad * (kPhasorSteps / (2 * kPi)))) &
                    (kPhasorSteps - 1)];
}

float capped(float error) { return std::clamp(error, -kLargestError, kLargestError); }

// The loops of one burst. `baseband` has had the sync word's estimate of the carrier removed.
class Loops {
public:
    Loops(const Samples& baseband, double sync_position, double offset_hz)
        : baseband_(&baseband), sync_position_(sync_position) {
        // The variances are those of a straight line fitted to the sync word, at its middle.
        constexpr double n = kSyncSymbols;
        Sample sum;
        for (int i = 0; i < kSyncSymbols; ++i) {
            sum += filtered(i) * conj(kConstellation[kSyncPhases[i]]);
        }
        level_ = std::abs(sum) / kSyncSymbols;
        constexpr double kDriftVariance = 12 / (n * (n * n - 1));
        constexpr double kFromMiddle = (n + 1) / 2;
        const double drift = 2 * kPi * offset_hz / kSymbolRateHz;
        carrier_ = {.value = std::arg(sum) + kFromMiddle * drift,
                    .drift = drift,
                    .value_variance = 1 / n + kFromMiddle * kFromMiddle * kDriftVariance,
                    .drift_variance = kDriftVariance,
                    .covariance = kFromMiddle * kDriftVariance,
                    .settled_bandwidth = kCarrierBandwidth};
        first_phase_rad_ = carrier_.value;
        least_level_ = level_ / 100;
    }

    AEROMODEM_VECTORISED void run_to(std::size_t symbols) {
        decisions_.reserve(symbols);
        while (decisions_.size() < symbols) decide_next();
    }

    double misfit() const { return misfit_; }

    Demodulated result(double removed_hz) && {
        const double symbols = decisions_.size();
        const double rad_per_symbol = (carrier_.value - first_phase_rad_) / symbols;
        return {std::move(decisions_), kReceiveFilterLossDb - 10 * std::log10(misfit_ / symbols),
                removed_hz + rad_per_symbol * kSymbolRateHz / (2 * kPi)};
    }

private:
    Sample filtered(double symbol) const {
        return filter_->at(*baseband_, sync_position_ + symbol * kSamplesPerSymbol);
    }

    void decide_next() {
        const Sample symbol = filtered(kSyncSymbols + decisions_.size() + clock_.value) *
                              (phasor(-carrier_.value) / level_);
        const int phase = nearest_phase(symbol);
        const Sample ideal = kConstellation[phase];
        const Sample aligned = symbol * conj(ideal);
        const float toward_second = kDiagonal * (aligned.real() + std::abs(aligned.imag()));
        decisions_.push_back({phase, wrap_phase(phase + 1 - 2 * (aligned.imag() < 0)),
                              aligned.real() - toward_second});
        misfit_ += std::norm(std::complex<double>(symbol - ideal));

        const float early = real(symbol * conj(last_ideal_) - last_symbol_ * conj(ideal));
        clock_.correct(capped(early * (1 / kTimingSlope)));
        clock_.advance();
        carrier_.correct(capped(aligned.imag()));
        carrier_.advance();
        level_ = std::max(least_level_, level_ * (1 + kLevelGain * capped(aligned.real() - 1)));
        last_symbol_ = symbol;
        last_ideal_ = ideal;
    }

    const Interpolator* filter_ = &receive_filter();
    const Samples* baseband_;
    double sync_position_;
    Tracker carrier_;
    Tracker clock_{.value_variance = 1.0 / kSyncSymbols,
                   .drift_variance = kClockDriftVariance,
                   .settled_bandwidth = kClockBandwidth};
    double first_phase_rad_;
    float level_;
    float least_level_;
    Sample last_symbol_;
    Sample last_ideal_;
    double misfit_ = 0;
    std::vector<Decision> decisions_;
};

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

    std::optional<Loops> best;
    for (const double offset_hz : kStartingOffsetsHz) {
        Loops loops(baseband, sync.position - first, offset_hz);
        loops.run_to(kOpeningSymbols);
        if (!best || loops.misfit() < best->misfit()) best = std::move(loops);
    }
    best->run_to(symbols);
    return std::move(*best).result(sync.carrier_rad * kSampleRateHz / (2 * kPi));
}

}  // namespace aeromodem::vdl2
