#include "dsp/hfdl/trellis.h"

#include <algorithm>
#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kButterflies = Trellis::kStates / 2;
constexpr float kUnreachable = -1e9f;

constexpr std::array<float, kButterflies> half_signs(int pair_mask) {
    std::array<float, kButterflies> signs{};
    for (int i = 0; i < kButterflies; ++i) signs[i] = code_pair(2 * i) & pair_mask ? -0.5f : 0.5f;
    return signs;
}

// Both generators tap the newest and the oldest bit, so the four branches from states i and i + 32
// to states 2i and 2i + 1 share one metric and its negative.
Trellis::Metrics advance(const Trellis::Metrics& before, float first, float second) {
    static constexpr auto kFirstSigns = half_signs(2), kSecondSigns = half_signs(1);
    Trellis::Metrics after;
    for (int i = 0; i < kButterflies; ++i) {
        const float branch = kFirstSigns[i] * first + kSecondSigns[i] * second;
        const float low = before[i] - before[0], high = before[i + kButterflies] - before[0];
        after[2 * i] = std::max(low + branch, high - branch);
        after[2 * i + 1] = std::max(low - branch, high + branch);
    }
    return after;
}

AEROMODEM_VECTORISED std::vector<Trellis::Metrics> all_metrics(const SoftBits& coded) {
    std::vector<Trellis::Metrics> metrics;
    metrics.reserve(coded.size() / 2 + 1);
    metrics.emplace_back().fill(kUnreachable);
    metrics[0][0] = 0;
    for (size_t bit = 0; bit + 1 < coded.size(); bit += 2) {
        metrics.push_back(advance(metrics.back(), coded[bit], coded[bit + 1]));
    }
    return metrics;
}

}  // namespace

Trellis::Trellis(SoftBits coded) : coded_(std::move(coded)), metrics_(all_metrics(coded_)) {}

int Trellis::best_state(int step) const {
    const Metrics& row = metrics_[step];
    return static_cast<int>(std::max_element(row.begin(), row.end()) - row.begin());
}

Trellis::Survivor Trellis::survivor(int step, int state) const {
    const int low = state >> 1, high = low + kButterflies;
    const Metrics& before = metrics_[step - 1];
    const float lead = before[low] - before[high] + 2 * pair_metric(step - 1, code_pair(state));
    return {low + kButterflies * (lead < 0), std::abs(lead)};
}

Octets Trellis::trace_back(int step, int state) const {
    Octets octets((step + 7) / 8);
    for (; step > 0; --step) {
        octets[(step - 1) / 8] |= (state & 1) << (step - 1) % 8;
        state = survivor(step, state).from;
    }
    return octets;
}

}  // namespace aeromodem::hfdl
