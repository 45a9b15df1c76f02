#include "dsp/vdl2/demodulator.h"

#include <algorithm>
#include <cmath>

#include "dsp/oscillator.h"
#include "dsp/vdl2/tracker.h"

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

int nearest_phase(Sample symbol) {
    constexpr float kTanOfHalfStep = std::numbers::sqrt2_v<float> - 1;
    const float i = symbol.real(), q = symbol.imag();
    if (std::abs(q) <= kTanOfHalfStep * std::abs(i)) return i >= 0 ? 0 : 4;
    if (std::abs(i) <= kTanOfHalfStep * std::abs(q)) return q >= 0 ? 2 : 6;
    if (q >= 0) return i >= 0 ? 1 : 3;
    return i >= 0 ? 7 : 5;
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

    void run_to(std::size_t symbols) {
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
        return receive_filter().at(*baseband_, sync_position_ + symbol * kSamplesPerSymbol);
    }

    void decide_next() {
        const auto carrier_rad = static_cast<float>(std::remainder(carrier_.value, 2 * kPi));
        const Sample symbol = filtered(kSyncSymbols + decisions_.size() + clock_.value) *
                              std::polar(1 / level_, -carrier_rad);
        const int phase = nearest_phase(symbol);
        const Sample ideal = kConstellation[phase];
        const Sample aligned = symbol * conj(ideal);
        const float toward_second = kDiagonal * (aligned.real() + std::abs(aligned.imag()));
        decisions_.push_back({phase, wrap_phase(phase + (aligned.imag() >= 0 ? 1 : -1)),
                              aligned.real() - toward_second});
        misfit_ += std::norm(std::complex<double>(symbol - ideal));

        const float early = real(symbol * conj(last_ideal_) - last_symbol_ * conj(ideal));
        clock_.correct(capped(early / kTimingSlope));
        clock_.advance();
        carrier_.correct(capped(aligned.imag()));
        carrier_.advance();
        level_ = std::max(least_level_, level_ * (1 + kLevelGain * capped(aligned.real() - 1)));
        last_symbol_ = symbol;
        last_ideal_ = ideal;
    }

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
    Samples baseband(kReceiveFilterReach + samples_needed(symbols));
    Oscillator undo(-sync.carrier_rad);
    for (long i = 0; i < std::ssize(baseband); ++i) baseband[i] = samples[first + i] * undo.next();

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
