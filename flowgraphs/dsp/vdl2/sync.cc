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
// A proposal lies too close to a true word for its timing to cost so much of the score.
constexpr float kRefineAbove = 0.4;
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
    int proposals;  // how many are large enough
};

AEROMODEM_WIDE Scores correlate_steps(std::span<const Sample> samples, long first) {
    constexpr int kSteps = Scores::kPadded + (kSyncSymbols - 2) * kStridesPerSymbol;
    constexpr int kFiltered = kSteps + kStridesPerSymbol;
    float parts[2 * kFiltered];  // Samples would be zeroed first
    const std::span filtered(reinterpret_cast<Sample*>(parts), kFiltered);
    search_filter().read(samples, first, kSearchStride, filtered);
    float in_phase[kFiltered], quadrature[kFiltered];
    for (int n = 0; n < kFiltered; ++n) {
        in_phase[n] = parts[2 * n];
        quadrature[n] = parts[2 * n + 1];
    }
    float turn_i[kSteps], turn_q[kSteps], power[kSteps];
    for (int n = 0; n < kSteps; ++n) {
        const Sample from(in_phase[n], quadrature[n]);
        const Sample to(in_phase[n + kStridesPerSymbol], quadrature[n + kStridesPerSymbol]);
        turn_i[n] = real(to * conj(from));
        turn_q[n] = imag(to * conj(from));
        power[n] = (std::norm(from) + std::norm(to)) / 2;
    }
    Scores scores;
    int proposals = 0;
#pragma GCC unroll 1
    for (int n = 0; n < Scores::kPadded; ++n) {
        // Quarter turns need no multiplying, so even and odd steps are summed apart.
        float sum_i[2]{}, sum_q[2]{}, energy = kSilence;
#pragma GCC unroll 16
        for (int symbol = 1; symbol < kSyncSymbols; ++symbol) {
            const int at = n + (symbol - 1) * kStridesPerSymbol, step = kSyncSteps[symbol];
            const float turned_back[]{turn_i[at], turn_q[at], -turn_i[at], -turn_q[at], turn_i[at]};
            sum_i[step % 2] += turned_back[step / 2];
            sum_q[step % 2] += turned_back[step / 2 + 1];
            energy += power[at];
        }
        const float i = (sum_i[0] + kDiagonal * (sum_i[1] + sum_q[1])) / energy;
        const float q = (sum_q[0] + kDiagonal * (sum_q[1] - sum_i[1])) / energy;
        scores.i[n] = i;
        scores.q[n] = q;
        scores.squared[n] = i * i + q * q;
        proposals += scores.squared[n] >= kProposeAbove * kProposeAbove;
    }
    scores.proposals = proposals;
    return scores;
}

// The samples around a proposed word, with the proposed carrier removed.
using Surroundings = std::array<Sample, kSyncSamples + 2 * kGuardSamples>;

// Takes the sync word's modulation off the symbols at `position`, which leaves the carrier.
void strip_word(const Surroundings& baseband, double position, Word& word) {
    static constexpr Word kSent = [] {
        Word sent;
        for (int i = 0; i < kSyncSymbols; ++i) sent[i] = kConstellation[kSyncPhases[i]];
        return sent;
    }();
    receive_filter().read(baseband, position, kSamplesPerSymbol, word);
    for (int i = 0; i < kSyncSymbols; i += kLanes / 2) {
        store(&word[i], times_conjugate(load(&word[i]), load(&kSent[i])));
    }
}

// A tone over the word, for measuring how much of a word's energy lies in it.
class Tone {
public:
    explicit Tone(float rad_per_symbol) {
        const Sample one = phasor_near_one(rad_per_symbol);
        const Floats unit = four_of(1), turn = four_of(one), two = times(turn, turn);
        const Floats four = times(two, two), eight = times(four, four);
        values_[0] = times(__builtin_shufflevector(unit, turn, 0, 1, 10, 11, 4, 5, 14, 15),
                           __builtin_shufflevector(unit, two, 0, 1, 2, 3, 12, 13, 14, 15));
        values_[1] = times(values_[0], four);
        for (int i = 0; i < 2; ++i) values_[i + 2] = times(values_[i], eight);
    }

    float share_of(const Word& word) const {
        Floats sum{}, energies{};
        for (int i = 0; i < kVectors; ++i) {
            const Floats symbols = load(&word[4 * i]);
            sum += times_conjugate(symbols, values_[i]);
            energies += symbols * symbols;
        }
        const float energy = sum_of_lanes(energies);
        return energy > 0 ? std::norm(sum_of_samples(sum)) / (kSyncSymbols * energy) : 0;
    }

private:
    static constexpr int kVectors = 4;
    static_assert(4 * kVectors == kSyncSymbols);
    Floats values_[kVectors];
};

struct Peak {
    double place;
    float score;  // at the nearest step
};

// Where within `reach` steps of `centre` the score peaks, refined by a parabola.
template <int reach>
Peak peak_near(double centre, double step, const auto& score) {
    std::array<float, 2 * reach + 1> scores;
#pragma GCC unroll 1
    for (int i = -reach; i <= reach; ++i) scores[i + reach] = score(centre + i * step);
    const auto best = std::max_element(scores.begin() + 1, scores.end() - 1);
    const double curvature = 2 * best[0] - best[-1] - best[1];
    const double shift = curvature > 0 ? (best[1] - best[-1]) / (2 * curvature) : 0;
    return {centre + (best - scores.begin() - reach + std::clamp(shift, -1.0, 1.0)) * step,
            std::ranges::max(scores)};
}

AEROMODEM_VECTORISED std::optional<Sync> confirm(std::span<const Sample> samples, long proposed,
                                                 double carrier_rad) {
    const long first = proposed - kGuardSamples;
    Surroundings baseband;
    std::copy_n(&samples[first], baseband.size(), baseband.begin());
    rotate(baseband, -carrier_rad);

    double position = kGuardSamples;
    Word word;
    strip_word(baseband, position, word);
    const auto by_frequency = [&](double rad) { return Tone(rad).share_of(word); };
    auto [rad_per_symbol, share] = peak_near<4>(0, 0.06, by_frequency);
    if (share < kRefineAbove) return std::nullopt;
    // An error in time looks a little like one in frequency, so the two are refined in turn.
#pragma GCC unroll 1
    for (const double step : {0.75, 0.3, 0.15}) {
        const auto by_position = [&, tone = Tone(rad_per_symbol)](double at) {
            strip_word(baseband, at, word);
            return tone.share_of(word);
        };
        position = peak_near<2>(position, step, by_position).place;
        strip_word(baseband, position, word);
        rad_per_symbol = peak_near<2>(rad_per_symbol, 0.03, by_frequency).place;
        share = by_frequency(rad_per_symbol);
        if (share < kProposeAbove) break;
    }
    if (!(share > kConfirmAbove)) return std::nullopt;
    return Sync{first + position, carrier_rad + rad_per_symbol / kSamplesPerSymbol, share};
}

}  // namespace

std::vector<Sync> find_syncs(std::span<const Sample> samples, long begin) {
    const Scores scores = correlate_steps(samples, begin - kSearchStride);
    std::vector<Sync> syncs;
    if (scores.proposals == 0) return syncs;
    for (long i = 1; i < Scores::kCount - 1; ++i) {
        const float score = scores.squared[i];
        if (score < kProposeAbove * kProposeAbove) continue;
        if (score <= scores.squared[i - 1] || score < scores.squared[i + 1]) continue;
        const double carrier_rad = std::atan2(scores.q[i], scores.i[i]) / kSamplesPerSymbol;
        if (std::abs(carrier_rad) > 2 * kPi * kLargestCarrierOffsetHz / kSampleRateHz) continue;
        const auto sync = confirm(samples, begin + (i - 1) * kSearchStride, carrier_rad);
        if (sync) syncs.push_back(*sync);
    }
    return syncs;
}

}  // namespace aeromodem::vdl2
