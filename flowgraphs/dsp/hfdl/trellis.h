// HFDL's convolutional code (rate 1/2, constraint length 7) and its soft-decision Viterbi decoder.
#pragma once

#include <array>

#include "dsp/types.h"

namespace aeromodem::hfdl {

// Each soft bit is ln P(0)/P(1).
using SoftBits = std::vector<float>;

// The two coded bits, the first in bit 1, for the last seven input bits, the newest in bit 0.
constexpr int code_pair(unsigned history) {
    return __builtin_parity(history & 0x6D) << 1 | __builtin_parity(history & 0x4F);
}

// A state is the last six input bits, the newest in bit 0. Step t lies after t input bits.
class Trellis {
public:
    static constexpr int kMemory = 6;
    static constexpr int kStates = 1 << kMemory;
    using Metrics = std::array<float, kStates>;

    // Which branch won, over 32 steps: a word for each even state, and then for each odd one.
    using Choices = std::array<std::uint32_t, kStates>;

    // Takes the soft bits of kMemory steps or more.
    explicit Trellis(SoftBits coded);

    const SoftBits& coded() const { return coded_; }
    int steps() const { return static_cast<int>(coded_.size() / 2); }
    int best_end() const;

    // The log-likelihood of the best path into each state, less a constant for each step. Only the
    // second chances need these, so they are worked out when first asked for.
    const Metrics& metrics(int step) const;

    // The log-likelihood of a branch that leaves `step` with this pair of coded bits.
    float pair_metric(int step, int pair) const {
        const float first = coded_[2 * step], second = coded_[2 * step + 1];
        constexpr float kHalves[]{0.5f, -0.5f};  // a table, since a branch would be unpredictable
        return kHalves[pair >> 1] * first + kHalves[pair & 1] * second;
    }

    // The better of the two branches into a state. The other comes from `from ^ kStates / 2`.
    struct Survivor {
        int from;
        float margin;
    };
    Survivor survivor(int step, int state) const;

    // The input, as octets filled from bit 0, along the best path into `state` at `step`.
    Octets trace_back(int step, int state) const;

private:
    Octets follow_choices(int step, int state) const;

    SoftBits coded_;
    Octets best_;  // the input along the best path of all
    mutable std::vector<Choices> choices_;
    mutable std::vector<Metrics> metrics_;
};

// The state at `step`, 6 or later, of the path with this input.
inline int state_at(const Octets& octets, int step) {
    int state = 0;
    for (unsigned n = step - Trellis::kMemory, end = step; n < end; ++n) {
        state = state << 1 | (octets[n / 8] >> n % 8 & 1);
    }
    return state;
}

}  // namespace aeromodem::hfdl
