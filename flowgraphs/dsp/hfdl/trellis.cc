#include "dsp/hfdl/trellis.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/butterflies.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kVectors = Trellis::kStates / kLanes;
constexpr int kWordSteps = 32;
constexpr float kUnreachable = -1e9f;

// The Viterbi algorithm's forward pass.
class Forward {
public:
    Forward() {
        for (Floats& each : metrics_) each = Floats{} + kUnreachable;
        metrics_[0][0] = 0;
    }

    void advance(const float* soft) {
        Floats after[kVectors];
#pragma GCC unroll 4
        for (int i = 0; i < kVectors / 2; ++i) {
            const Floats branch = branch_metrics(kLanes * i, soft);
            const Floats low = metrics_[i], high = metrics_[i + kVectors / 2];
            const Floats even = choose(low + branch, high - branch, choices_[i]);
            const Floats odd = choose(low - branch, high + branch, choices_[i + kVectors / 2]);
            after[2 * i] = __builtin_shufflevector(even, odd, 0, 8, 1, 9, 2, 10, 3, 11);
            after[2 * i + 1] = __builtin_shufflevector(even, odd, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        for (int i = 0; i < kVectors; ++i) metrics_[i] = after[i];
    }

    // Keeps the metrics small, and so precise.
    void level() {
        const float reference = metrics_[0][0];
        for (Floats& each : metrics_) each -= reference;
    }

    void copy_to(Trellis::Metrics& metrics) const {
        for (int i = 0; i < kVectors; ++i) store(&metrics[kLanes * i], metrics_[i]);
    }

    void copy_to(Trellis::Choices& choices) const {
        for (int i = 0; i < kVectors; ++i) store(&choices[kLanes * i], Floats(choices_[i]));
    }

private:
    static Floats choose(Floats from_low, Floats from_high, Words& choices) {
        choices += choices - Words(from_high > from_low);  // a true comparison gives −1
        return larger(from_high, from_low);
    }

    Floats metrics_[kVectors];
    Words choices_[kVectors]{};
};

// Gives the best state at the end.
AEROMODEM_VECTORISED int choose_all(const SoftBits& coded, std::vector<Trellis::Choices>& choices) {
    Forward forward;
    const int steps = coded.size() / 2;
    choices.resize((steps + kWordSteps - 1) / kWordSteps);
    for (int first = 0; first < steps; first += kWordSteps) {
        const int end = std::min(steps, first + kWordSteps);
        for (int step = first; step < end; ++step) forward.advance(&coded[2 * step]);
        forward.level();
        Trellis::Choices& words = choices[first / kWordSteps];
        forward.copy_to(words);
        for (std::uint32_t& word : words) word <<= first + kWordSteps - end;
    }
    Trellis::Metrics last;
    forward.copy_to(last);
    return std::ranges::max_element(last) - last.begin();
}

AEROMODEM_VECTORISED std::vector<Trellis::Metrics> all_metrics(const SoftBits& coded) {
    Forward forward;
    std::vector<Trellis::Metrics> metrics(coded.size() / 2 + 1);
    forward.copy_to(metrics[0]);
    for (size_t step = 1; step < metrics.size(); ++step) {
        forward.advance(&coded[2 * step - 2]);
        if (step % kWordSteps == 0) forward.level();
        forward.copy_to(metrics[step]);
    }
    return metrics;
}

}  // namespace

Trellis::Trellis(SoftBits coded)
    : coded_(std::move(coded)), best_end_(choose_all(coded_, choices_)) {}

const Trellis::Metrics& Trellis::metrics(int step) const {
    if (metrics_.empty()) metrics_ = all_metrics(coded_);
    return metrics_[step];
}

Trellis::Survivor Trellis::survivor(int step, int state) const {
    const int low = state >> 1, high = low + kButterflies;
    const Metrics& before = metrics(step - 1);
    const float lead = before[low] - before[high] + 2 * pair_metric(step - 1, code_pair(state));
    return {low + kButterflies * (lead < 0), std::abs(lead)};
}

Octets Trellis::trace_back(int step, int state) const {
    Octets octets((step + 7) / 8);
    unsigned recent = 0, place = state;
    for (unsigned bit = step; bit-- > 0;) {
        recent = recent << 1 | (place & 1);
        if (bit % 8 == 0) octets[bit / 8] = recent;
        const auto word = choices_[bit / kWordSteps][(place & 1) * kButterflies + place / 2];
        place = place / 2 + kButterflies * (word >> (kWordSteps - 1 - bit % kWordSteps) & 1);
    }
    return octets;
}

}  // namespace aeromodem::hfdl
