#include "dsp/hfdl/turbo.h"

#include <algorithm>
#include <cmath>

namespace aeromodem::hfdl {

SoftBits decode_softly(const Trellis& trellis) {
    constexpr int kStates = Trellis::kStates;
    static constexpr auto kPairs = [] {
        std::array<uint8_t, 2 * kStates> pairs{};
        for (unsigned history = 0; history < pairs.size(); ++history) {
            pairs[history] = code_pair(history);
        }
        return pairs;
    }();

    SoftBits soft(2 * trellis.steps());
    Trellis::Metrics after{};  // of the best way from each state to the end
    for (int step = trellis.steps() - 1; step >= 0; --step) {
        const Trellis::Metrics& before = trellis.metrics(step);
        float branches[4], best[4];
        for (int pair = 0; pair < 4; ++pair) {
            branches[pair] = trellis.pair_metric(step, pair) - after[0];
            best[pair] = -INFINITY;
        }
        Trellis::Metrics onward;
#pragma GCC unroll 64
        for (int state = 0; state < kStates; ++state) {
            const int zero_pair = kPairs[2 * state], one_pair = kPairs[2 * state + 1];
            const float zero = branches[zero_pair] + after[2 * state % kStates];
            const float one = branches[one_pair] + after[(2 * state + 1) % kStates];
            onward[state] = std::max(zero, one);
            best[zero_pair] = std::max(best[zero_pair], before[state] + zero);
            best[one_pair] = std::max(best[one_pair], before[state] + one);
        }
        after = onward;
        soft[2 * step] = std::max(best[0], best[1]) - std::max(best[2], best[3]);
        soft[2 * step + 1] = std::max(best[0], best[2]) - std::max(best[1], best[3]);
    }
    return soft;
}

}  // namespace aeromodem::hfdl
