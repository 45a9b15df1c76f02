#include "dsp/vdl2/sync.h"

#include <algorithm>
#include <cmath>

#include "dsp/oscillator.h"
#include "dsp/trigonometry.h"
#include "dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

constexpr int kSearchStride = kSamplesPerSymbol / 2;
constexpr int kStridesPerSymbol = kSamplesPerSymbol / kSearchStride;
// Both scores are 1 for a perfect sync word at any level.
constexpr float kProposeAbove = 0.6;
constexpr float kConfirmAbove = 0.75;
constexpr double kLargestCarrierOffsetHz = 3000;
// Added to each energy, since dividing by a lower level could overflow.
constexpr float kSilence = 1e-28;

using Word = std::array<Sample, kSyncSymbols>;

// For each stride, the differential correlation as a share of the energy there. Its angle is the
// carrier's advance in one symbol. I and Q are apart, to suit vectors.
struct Scores {
    // A stride on either side shows whether a score is a peak.
    static constexpr int kCount = kSearchSamples / kSearchStride + 2;
    static constexpr int kPadded = (kCount + kLanes - 1) / kLanes * kLanes;
    float i[kPadded], q[kPadded], squared[kPadded];
};

AEROMODEM_VECTORISED Scores correlate_steps(std::span<const Sample> samples, long first) {
    constexpr int kSteps = Scores::kPadded + (kSyncSymbols - 2) * kStridesPerSymbol;
    Sample filtered[kSteps + kStridesPerSymbol];
    search_filter().read(samples, first, kSearchStride, filtered);
    float turn_i[kSteps], turn_q[kSteps], power[kSteps];
    for (int n = 0; n < kSteps; ++n) {
        const Sample from = filtered[n], to = filtered[n + kStridesPerSymbol];
        turn_i[n] = real(to * conj(from));
        turn_q[n] = imag(to * conj(from));
        power[n] = (std::norm(from) + std::norm(to)) / 2;
    }
    Scores scores;
    for (int n = 0; n < Scores::kPadded; n += kLanes) {
        // Quarter turns need no multiplying, so even and odd steps are summed apart.
        Floats sum_i[2]{}, sum_q[2]{}, energy = Floats{} + kSilence;
#pragma GCC unroll 16
        for (int symbol = 1; symbol < kSyncSymbols; ++symbol) {
            const int at = n + (symbol - 1) * kStridesPerSymbol, step = kSyncSteps[symbol];
            const Floats i = load(&turn_i[at]), q = load(&turn_q[at]);
            const Floats turned_back[]{i, q, -i, -q, i};
            sum_i[step % 2] += turned_back[step / 2];
            sum_q[step % 2] += turned_back[step / 2 + 1];
            energy += load(&power[at]);
        }
        const Floats i = (sum_i[0] + kDiagonal * (sum_i[1] + sum_q[1])) / energy;
        const Floats q = (sum_q[0] + kDiagonal * (sum_q[1] - sum_i[1])) / energy;
        store(&scores.i[n], i);
        store(&scores.q[n], q);
        store(&scores.squared[n], i * i + q * q);
    }
    return scores;
}

// The sync word at `position` with its modulation taken off, which leaves the carrier.
Word strip_word(const Samples& baseband, double position) {
    Word word;
    receive_filter().read(baseband, position, kSamplesPerSymbol, word);
    for (int i = 0; i < kSyncSymbols; ++i) word[i] *= conj(kConstellation[kSyncPhases[i]]);
    return word;
}

float share_of_tone(const Word& word, float rad_per_symbol) {
    const Sample turn = phasor_near_one(rad_per_symbol), two = turn * turn, four = two * two;
    Sample sum;
    float energy = 0;
    for (int i = 0; i < kSyncSymbols; i += 4) {
        const Sample* next = &word[i];
        sum = sum * four + ((next[0] * turn + next[1]) * two + (next[2] * turn + next[3]));
        energy += (norm(next[0]) + norm(next[1])) + (norm(next[2]) + norm(next[3]));
    }
    return energy > 0 ? std::norm(sum) / (kSyncSymbols * energy) : 0;
}

// The argument within `reach` steps of `centre` at which `score` peaks, refined by a parabola.
template <int reach>
double peak_near(double centre, double step, const auto& score) {
    std::array<float, 2 * reach + 1> scores;
    for (int i = -reach; i <= reach; ++i) scores[i + reach] = score(centre + i * step);
    const auto best = std::max_element(scores.begin() + 1, scores.end() - 1);
    const double curvature = 2 * best[0] - best[-1] - best[1];
    const double shift = curvature > 0 ? (best[1] - best[-1]) / (2 * curvature) : 0;
    return centre + (best - scores.begin() - reach + std::clamp(shift, -1.0, 1.0)) * step;
}

Sync refine(std::span<const Sample> samples, long proposed, double carrier_rad) {
    const long first = proposed - kGuardSamples;
    Samples baseband(&samples[first], &samples[first] + kSyncSamples + 2 * kGuardSamples);
    rotate(baseband, -carrier_rad);

    double position = kGuardSamples;
    double rad_per_symbol = 0;
    Word word = strip_word(baseband, position);
    const auto by_frequency = [&](double rad) { return share_of_tone(word, rad); };
    const auto by_position = [&](double at) {
        return share_of_tone(strip_word(baseband, at), rad_per_symbol);
    };
    rad_per_symbol = peak_near<4>(rad_per_symbol, 0.06, by_frequency);
    // An error in time looks a little like one in frequency, so the two are refined in turn.
    for (const double step : {0.75, 0.3, 0.15}) {
        position = peak_near<2>(position, step, by_position);
        word = strip_word(baseband, position);
        rad_per_symbol = peak_near<2>(rad_per_symbol, 0.03, by_frequency);
        if (by_frequency(rad_per_symbol) < kProposeAbove) break;
    }
    return {first + position, carrier_rad + rad_per_symbol / kSamplesPerSymbol,
            by_frequency(rad_per_symbol)};
}

}  // namespace

std::vector<Sync> find_syncs(std::span<const Sample> samples, long begin) {
    const Scores scores = correlate_steps(samples, begin - kSearchStride);
    std::vector<Sync> syncs;
    for (long i = 1; i < Scores::kCount - 1; ++i) {
        const float score = scores.squared[i];
        if (score < kProposeAbove * kProposeAbove) continue;
        if (score <= scores.squared[i - 1] || score < scores.squared[i + 1]) continue;
        const double carrier_rad = std::atan2(scores.q[i], scores.i[i]) / kSamplesPerSymbol;
        if (std::abs(carrier_rad) > 2 * kPi * kLargestCarrierOffsetHz / kSampleRateHz) continue;
        const Sync sync = refine(samples, begin + (i - 1) * kSearchStride, carrier_rad);
        if (sync.share_of_energy > kConfirmAbove) syncs.push_back(sync);
    }
    return syncs;
}

}  // namespace aeromodem::vdl2
