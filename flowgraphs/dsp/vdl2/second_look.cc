#include "dsp/vdl2/second_look.h"

#include <algorithm>
#include <cmath>

#include "dsp/oscillator.h"
#include "dsp/pulses.h"
#include "dsp/trigonometry.h"

namespace aeromodem::vdl2 {
namespace {

// How far each smoother reaches on either side, in stretches. The carrier's leaves an error of
// about 1° when the carrier moves by 500 Hz/s.
constexpr int kCarrierReach = 6;
constexpr int kClockReach = 40;
constexpr int kLevelReach = 12;
constexpr int kNeighbours = 3;
constexpr int kRounds = 3;

struct Line {
    double value;
    double slope;  // in one symbol
};

// A straight line through the stretches near `centre`, with the nearest weighted most.
Line smoothed(const std::vector<Stretch>& stretches, double Stretch::* field, int centre,
              int reach) {
    const int end = std::min<int>(stretches.size(), centre + reach + 1);
    double sum = 0, sum_t = 0, sum_tt = 0, sum_y = 0, sum_ty = 0;
    for (int i = std::max(0, centre - reach); i < end; ++i) {
        const double t = i - centre, weight = (reach + 1) * (reach + 1) - t * t;
        sum += weight;
        sum_t += weight * t;
        sum_tt += weight * t * t;
        sum_y += weight * (stretches[i].*field);
        sum_ty += weight * t * (stretches[i].*field);
    }
    const double slope = (sum * sum_ty - sum_t * sum_y) / (sum * sum_tt - sum_t * sum_t);
    return {(sum_y - slope * sum_t) / sum, slope / kStretchSymbols};
}

Samples read_smoothly(const Demodulated& first) {
    constexpr double kMiddle = (kStretchSymbols - 1) / 2.0;
    Samples symbols(first.decisions.size());
    for (std::size_t done = 0; done < symbols.size(); done += kStretchSymbols) {
        const int index = done / kStretchSymbols;
        const Line clock = smoothed(first.stretches, &Stretch::position, index, kClockReach);
        const Line carrier = smoothed(first.stretches, &Stretch::phase_rad, index, kCarrierReach);
        const Line level = smoothed(first.stretches, &Stretch::level, index, kLevelReach);
        const auto stretch = std::span(symbols).subspan(
            done, std::min<std::size_t>(kStretchSymbols, symbols.size() - done));
        receive_filter().read(first.baseband, clock.value - kMiddle * kSamplesPerSymbol,
                              kSamplesPerSymbol, stretch);
        Oscillator undo(-carrier.slope, kMiddle * carrier.slope - carrier.value);
        const float scale = 1 / std::max(level.value, 1e-20);
        for (Sample& symbol : stretch) symbol *= scale * undo.next();
    }
    return symbols;
}

// The pulse's autocorrelation at 1, 2 and 3 symbols, over its energy. It is the inverse of the
// noise's covariance after the receive filter.
const std::array<float, kNeighbours> kOverlaps = [] {
    const auto correlation = [](int lag) {
        double sum = 0;
        for (double time = -16; time < 16; time += 0.25) {
            sum += raised_cosine(time, kRollOff) * raised_cosine(time + lag, kRollOff);
        }
        return sum;
    };
    std::array<float, kNeighbours> overlaps;
    for (int i = 0; i < kNeighbours; ++i) overlaps[i] = correlation(i + 1) / correlation(0);
    return overlaps;
}();

Decision decide(Sample symbol) {
    const float steps = angle_rad(symbol.real(), symbol.imag()) * float{kPhases / (2 * kPi)};
    const int phase = wrap_phase(std::lrint(steps));
    return decision_near(phase, symbol * conj(kConstellation[phase]));
}

// The symbol's mean, between its two likeliest values.
Sample expected(const Decision& decision, float noise) {
    const float doubt = 1 / (1 + std::exp(std::min(2 * decision.margin / noise, 20.f)));
    return (1 - doubt) * kConstellation[decision.phase] +
           doubt * kConstellation[decision.second_phase];
}

}  // namespace

std::vector<Decision> decide_again(const Demodulated& first) {
    const Samples symbols = read_smoothly(first);
    // A burst whose level has leapt is beyond this, and would overflow.
    if (!std::ranges::all_of(symbols, [](Sample symbol) { return std::norm(symbol) < 1e30f; })) {
        return first.decisions;
    }
    const float noise = std::clamp(first.noise, 1e-4, 1.0);
    std::vector<Decision> decisions(symbols.size());
    Samples padded(symbols.size() + 2 * kNeighbours);
    Sample* noises = &padded[kNeighbours];
    for (int round = 0; round < kRounds; ++round) {
        // Even symbols and then odd ones, so that each need not wait for the one before.
        for (int parity = 0; parity < 2; ++parity) {
            for (long n = parity; n < std::ssize(symbols); n += 2) {
                Sample cleaned = symbols[n];
                for (int i = 0; i < kNeighbours; ++i) {
                    cleaned += kOverlaps[i] * (noises[n - i - 1] + noises[n + i + 1]);
                }
                decisions[n] = decide(cleaned);
                // An impulse says nothing of the noise on its neighbours.
                const Sample left = symbols[n] - expected(decisions[n], noise);
                noises[n] = std::norm(left) < 1 ? left : 0;
            }
        }
    }
    return decisions;
}

}  // namespace aeromodem::vdl2
