#include "dsp/hfdl/detector.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/baseband.h"
#include "dsp/hfdl/correlator.h"
#include "dsp/oscillator.h"

namespace aeromodem::hfdl {
namespace {

// Scores, in the correlator's units: each sequence adds 1 on average in noise.
constexpr float kTrigger = 12;    // both A's on one path; noise passes a few times a second
constexpr float kEchoScore = 7;   // both A's on a second path, for that path to count
constexpr float kConfirmed = 23;  // A, A and M1 together
// One strong A in the wrong place would be confirmed by itself. So the other two sequences must
// reach this share of the best one.
constexpr float kBalance = 0.25f;
constexpr float kClear = 3 * kConfirmed;
constexpr float kRivalShare = 0.4f;  // of the likeliest mode's score, for another to be tried
constexpr std::array<double, 5> kFlutterStepsHz{-20, -10, 0, 10, 20};

constexpr int kEchoReach = 28;  // samples
// A burst first triggers when only its first A lies under the correlator's second.
constexpr int kPeakReach = kSequenceSamples + 2 * kEchoReach;
static_assert(kSearchStride + kPeakReach <= kScanPositions);
static_assert(kSearchBefore >= kEchoReach + kFilterReach);
static_assert(kSearchAfter >= kScanPositions + 4 * kSequenceSamples + kEchoReach + kFilterReach);

// Matched-filter output seen at one carrier offset.
class Tuned {
public:
    Tuned(const Sample* filtered, double offset_hz) : filtered_(filtered) {
        Oscillator mixer(-2 * kPi * offset_hz / kSymbolRate);
        for (Sample& phasor : phasors_) phasor = mixer.next();
    }

    // Scaled so that its square is the score.
    Sample correlate(int position, std::string_view sequence, int shift = 0) const {
        Sample sum = 0;
        float energy = 0;
        for (int k = 0; k < kSequenceLength; ++k) {
            const Sample symbol = filtered_[position + 2 * k] * phasors_[k];
            const int chip = k + shift - (k + shift >= kSequenceLength ? kSequenceLength : 0);
            sum += symbol * (1.f - 2 * (sequence[chip] - '0'));
            energy += std::norm(symbol);
        }
        return energy > 0 ? sum / std::sqrt(energy) : 0;
    }

    float score_a(int position) const { return std::norm(correlate(position, kSequenceA)); }

private:
    const Sample* filtered_;
    std::array<Sample, kSequenceLength> phasors_;
};

std::vector<int> paths_shown_by_a(const Tuned& signal, int position) {
    std::vector<int> paths{position};
    float best = kEchoScore;
    for (int echo = position - kEchoReach; echo <= position + kEchoReach; ++echo) {
        if (std::abs(echo - position) < 2) continue;
        const float score = signal.score_a(echo) + signal.score_a(echo + kSequenceSamples);
        if (score > best) {
            best = score;
            paths = {position, echo};
        }
    }
    return paths;
}

struct Candidate {
    int position = 0;
    const Mode* mode = nullptr;
    float score = 0;  // 0 if it is no preamble
};

// M1 is read only on the paths that A shows, because a late echo of one mode's M1 is another's.
Candidate examine(const Tuned& signal, int position) {
    const std::vector<int> paths = paths_shown_by_a(signal, position);
    float first = 0, second = 0, m1 = 0;
    for (int path : paths) {
        first += signal.score_a(path);
        second += signal.score_a(path + kSequenceSamples);
    }
    const Mode* best_mode = nullptr;
    for (const Mode& mode : kModes) {
        float score = 0;
        for (int path : paths) {
            score +=
                std::norm(signal.correlate(path + 2 * kSequenceSamples, kSequenceM, mode.m1_shift));
        }
        if (score > m1) {
            m1 = score;
            best_mode = &mode;
        }
    }
    const float total = first + second + m1, strongest = std::max({first, second, m1});
    if (!best_mode || total - strongest < kBalance * strongest) return {};
    return {position, best_mode, total - kEchoScore * (paths.size() - 1)};
}

// Fast fading moves each path's carrier between A and M1, by as much as hides it from a single
// correlation. A clear preamble can afford the noise that comes with trying several.
std::vector<const Mode*> plausible_modes(const Sample* filtered, int position, double offset_hz) {
    std::vector<Tuned> tunings;
    for (double step_hz : kFlutterStepsHz) tunings.emplace_back(filtered, offset_hz + step_hz);
    const auto score = [&](int at, std::string_view sequence, int shift) {
        float best = 0;
        for (const Tuned& tuned : tunings) {
            best = std::max(best, std::norm(tuned.correlate(at, sequence, shift)));
        }
        return best;
    };
    std::array<float, kModes.size()> votes{};
    for (int path = position - kEchoReach; path <= position + kEchoReach; ++path) {
        // Every path that A shows well counts alike: their strengths may have swapped by M1.
        const float shown =
            score(path, kSequenceA, 0) + score(path + kSequenceSamples, kSequenceA, 0);
        if (shown < kEchoScore) continue;
        const float weight = std::min(shown, kConfirmed);
        for (size_t i = 0; i < votes.size(); ++i) {
            votes[i] += weight * score(path + 2 * kSequenceSamples, kSequenceM, kModes[i].m1_shift);
        }
    }
    const float least = kRivalShare * std::ranges::max(votes);
    std::vector<const Mode*> modes;
    for (size_t i = 0; i < votes.size(); ++i) {
        if (votes[i] >= least) modes.push_back(&kModes[i]);
    }
    std::ranges::stable_sort(modes, std::greater{},
                             [&](const Mode* mode) { return votes[mode - kModes.data()]; });
    return modes;
}

// The turn from one A to the next places the carrier between the correlator's steps.
double refined_offset_hz(const Tuned& signal, int position, double coarse_hz) {
    constexpr double kRadiansPerHz = 2 * kPi * kSequenceLength / kSymbolRate;
    const std::complex<double> turn = signal.correlate(position + kSequenceSamples, kSequenceA) *
                                      std::conj(signal.correlate(position, kSequenceA));
    return coarse_hz + std::arg(turn * std::polar(1.0, -coarse_hz * kRadiansPerHz)) / kRadiansPerHz;
}

// In a fade the highest peak can be one sequence early or late, so all three places compete.
std::optional<Detection> confirm(const Sample* filtered, int peak, double offset_hz) {
    const Tuned signal(filtered, offset_hz);
    Candidate best;
    for (int position : {peak - kSequenceSamples, peak, peak + kSequenceSamples}) {
        if (position < 0) continue;
        const Candidate candidate = examine(signal, position);
        if (candidate.score > best.score) best = candidate;
    }
    if (best.score < kConfirmed) return std::nullopt;
    return Detection{best.position, refined_offset_hz(signal, best.position, offset_hz),
                     best.score > kClear ? plausible_modes(filtered, best.position, offset_hz)
                                         : std::vector{best.mode}};
}

Samples filter(const Samples& signal) {
    Samples filtered(signal.size());
    matched_filter().read(signal, 0, 1, filtered);
    return filtered;
}

}  // namespace

std::optional<Detection> search(const Sample* start) {
    const Samples window = filter(normalised({start - kSearchBefore, start + kSearchAfter}));
    const Sample* filtered = &window[kSearchBefore];
    const std::vector<Match> matches = scan_for_a(filtered);
    for (int position = 0; position < kSearchStride; ++position) {
        if (matches[position].score < kTrigger) continue;
        const auto peak = std::max_element(
            matches.begin() + position, matches.begin() + position + kPeakReach,
            [](const auto& one, const auto& other) { return one.score < other.score; });
        position = static_cast<int>(peak - matches.begin());
        if (auto detection = confirm(filtered, position, peak->offset_hz)) return detection;
    }
    return std::nullopt;
}

}  // namespace aeromodem::hfdl
