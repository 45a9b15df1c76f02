// Series without branches, which the compiler can spread over a vector. The C library's can't be.
#pragma once

#include <algorithm>
#include <cmath>

#include "dsp/types.h"

namespace aeromodem {

// exp(j·rad) within ±π/2, to 4e-6.
inline Sample phasor_near_one(float rad) {
    const float x = rad * rad;
    constexpr float k2 = 1.f / 2, k4 = k2 / 12, k6 = k4 / 30, k8 = k6 / 56, k10 = k8 / 90;
    constexpr float k3 = 1.f / 6, k5 = k3 / 20, k7 = k5 / 42, k9 = k7 / 72;
    return {1 - x * (k2 - x * (k4 - x * (k6 - x * (k8 - x * k10)))),
            rad * (1 - x * (k3 - x * (k5 - x * (k7 - x * k9))))};
}

// The angle of i + jq, to 2e-5 (Abramowitz and Stegun, 4.4.47). That of 0 is 0.
inline float angle_rad(float i, float q) {
    constexpr float kHalfTurn = kPi;
    const float across = std::abs(i), up = std::abs(q);
    const float t = std::min(across, up) / (std::max(across, up) + 1e-37f), x = t * t;
    const float eighth =
        t * (0.9998660f - x * (0.3302995f - x * (0.1801410f - x * (0.0851330f - x * 0.0208351f))));
    const float quarter = up > across ? kHalfTurn / 2 - eighth : eighth;
    return std::copysign(i < 0 ? kHalfTurn - quarter : quarter, q);
}

}  // namespace aeromodem
