#include "dsp/hfdl/turbo.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/butterflies.h"

namespace aeromodem::hfdl {
namespace {

// The best paths through one step on which a coded bit is 0, and is 1.
class Contest {
public:
    // `plain` crosses each butterfly on the branch that `signs` describes, `inverted` on the other.
    void enter(Floats signs, Floats plain, Floats inverted) {
        zero_ = larger(zero_, signs > 0 ? plain : inverted);
        one_ = larger(one_, signs > 0 ? inverted : plain);
    }

    float lead_of_zero() const {
        Floats both = larger(__builtin_shufflevector(zero_, one_, 0, 1, 2, 3, 12, 13, 14, 15),
                             __builtin_shufflevector(zero_, one_, 4, 5, 6, 7, 8, 9, 10, 11));
        both = larger(both, __builtin_shufflevector(both, both, 2, 3, 0, 1, 6, 7, 4, 5));
        both = larger(both, __builtin_shufflevector(both, both, 1, 0, 3, 2, 5, 4, 7, 6));
        return both[0] - both[4];
    }

private:
    Floats zero_ = Floats{} - INFINITY, one_ = zero_;
};

}  // namespace

AEROMODEM_VECTORISED SoftBits decode_softly(const Trellis& trellis) {
    SoftBits soft(2 * trellis.steps());
    Floats after[kVectors]{};  // the metrics of the best way from each state to the end
    for (int step = trellis.steps() - 1; step >= 0; --step) {
        const float* before = trellis.metrics(step).data();
        const float reference = after[0][0];
        Floats onward[kVectors];
        Contest first, second;
#pragma GCC unroll 4
        for (int i = 0; i < kVectors / 2; ++i) {
            const Floats a = after[2 * i] - reference, b = after[2 * i + 1] - reference;
            const Floats even = __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14);
            const Floats odd = __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15);
            const Floats branch = branch_metrics(kLanes * i, &trellis.coded()[2 * step]);
            onward[i] = larger(even + branch, odd - branch);
            onward[i + kVectors / 2] = larger(even - branch, odd + branch);
            const Floats low = load(before + kLanes * i);
            const Floats high = load(before + kLanes * i + kButterflies);
            const Floats plain = larger(low + even, high + odd) + branch;
            const Floats inverted = larger(low + odd, high + even) - branch;
            first.enter(half_signs<2>(kLanes * i), plain, inverted);
            second.enter(half_signs<1>(kLanes * i), plain, inverted);
        }
        for (int i = 0; i < kVectors; ++i) after[i] = onward[i];
        soft[2 * step] = first.lead_of_zero();
        soft[2 * step + 1] = second.lead_of_zero();
    }
    return soft;
}

}  // namespace aeromodem::hfdl
