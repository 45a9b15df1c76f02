// The trellis in vectors. Both generators tap the newest and the oldest bit, so the four branches
// from states i and i + 32 to states 2i and 2i + 1 share one metric and its negative.
#pragma once

#include "dsp/hfdl/trellis.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {

constexpr int kButterflies = Trellis::kStates / 2;
constexpr int kVectors = Trellis::kStates / kLanes;

// For eight butterflies from `first`: +½ where the branch from i to 2i has a 0 in this coded bit.
template <int kPairMask>
Floats half_signs(int first) {
    static constexpr auto kSigns = [] {
        std::array<float, kButterflies> signs{};
        for (int i = 0; i < kButterflies; ++i) signs[i] = code_pair(2 * i) & kPairMask ? -.5f : .5f;
        return signs;
    }();
    return load(&kSigns[first]);
}

// The metric of that branch, given the step's two soft bits.
inline Floats branch_metrics(int first, const float* soft) {
    return half_signs<2>(first) * soft[0] + half_signs<1>(first) * soft[1];
}

}  // namespace aeromodem::hfdl
