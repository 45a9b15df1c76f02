#include "dsp/hfdl/detector.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/baseband.h"
#include "dsp/hfdl/correlator.h"
#include "dsp/hfdl/tuned.h"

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
        for (int path : paths) score += signal.score_m1(path + 2 * kSequenceSamples, mode);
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
std::vector<const Mode*> plausible_modes(const Rows& rows, int position, double offset_hz) {
    std::vector<Tuned> tunings;
    tunings.reserve(kFlutterStepsHz.size());
    for (double step_hz : kFlutterStepsHz) tunings.emplace_back(rows, offset_hz + step_hz);
    const auto best = [&](auto score, const auto&... where) {
        float most = 0;
        for (const Tuned& tuned : tunings) most = std::max(most, (tuned.*score)(where...));
        return most;
    };
    std::array<float, kModes.size()> votes{};
    for (int path = position - kEchoReach; path <= position + kEchoReach; ++path) {
        // Every path that A shows well counts alike: their strengths may have swapped by M1.
        const float shown =
            best(&Tuned::score_a, path) + best(&Tuned::score_a, path + kSequenceSamples);
        if (shown < kEchoScore) continue;
        const float weight = std::min(shown, kConfirmed);
        for (size_t i = 0; i < votes.size(); ++i) {
            votes[i] += weight * best(&Tuned::score_m1, path + 2 * kSequenceSamples, kModes[i]);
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
    const std::complex<double> turn =
        signal.correlate_a(position + kSequenceSamples) * std::conj(signal.correlate_a(position));
    return coarse_hz + std::arg(turn) / kRadiansPerHz;
}

// In a fade the highest peak can be one sequence early or late, so all three places compete.
std::optional<Detection> confirm(const Sample* filtered, int peak, double offset_hz) {
    const Rows rows(filtered, std::max(0, peak - kSequenceSamples) - kEchoReach,
                    peak + 3 * kSequenceSamples + kEchoReach);
    const Tuned signal(rows, offset_hz);
    Candidate best;
    for (int position : {peak - kSequenceSamples, peak, peak + kSequenceSamples}) {
        if (position < 0) continue;
        const Candidate candidate = examine(signal, position);
        if (candidate.score > best.score) best = candidate;
    }
    if (best.score < kConfirmed) return std::nullopt;
    const bool clear = best.score > kClear;
    return Detection{
        best.position, refined_offset_hz(signal, best.position, offset_hz),
        clear ? plausible_modes(rows, best.position, offset_hz) : std::vector{best.mode}, clear};
}

Samples filter(const Samples& signal) {
    Samples filtered(signal.size(), 0);
    matched_filter().read(signal, 0, 1, filtered);
    return filtered;
}

}  // namespace

std::optional<Detection> search(const Sample* start) {
    const Samples window = filter(normalised({start - kSearchBefore, start + kSearchAfter}));
    const Sample* filtered = &window[kSearchBefore];
    const auto [scores, offsets_hz] = scan_for_a(filtered);
    for (int position = 0; position < kSearchStride; ++position) {
        if (scores[position] < kTrigger) continue;
        const auto from = scores.begin() + position;
        position += std::max_element(from, from + kPeakReach) - from;
        if (auto detection = confirm(filtered, position, offsets_hz[position])) return detection;
    }
    return std::nullopt;
}

}  // namespace aeromodem::hfdl
