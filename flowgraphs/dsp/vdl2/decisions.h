// What the demodulator makes of the symbols after the sync word.
#pragma once

#include <span>

#include "dsp/vdl2/sync.h"

namespace aeromodem::vdl2 {

struct Decision {
    int phase;
    int second_phase;  // the neighbour that is next nearest
    float margin;      // how much nearer `phase` is; proportional to the log-likelihood ratio
};

// The three bits, still scrambled, of the step between two phases.
constexpr int triplet_between(int from_phase, int to_phase) {
    return kTripletOfStep[wrap_phase(to_phase - from_phase)];
}

inline int phase_before(std::span<const Decision> decisions, std::size_t symbol) {
    return symbol == 0 ? kSyncPhases.back() : decisions[symbol - 1].phase;
}

// The descrambled bits, from the header on.
inline Bits bits_of(std::span<const Decision> decisions) {
    Bits bits(kBitsPerSymbol * decisions.size());
    for (std::size_t i = 0; i < decisions.size(); ++i) {
        const int triplet = triplet_between(phase_before(decisions, i), decisions[i].phase);
        for (int bit = 0; bit < kBitsPerSymbol; ++bit) {
            bits[kBitsPerSymbol * i + bit] = (triplet >> (kBitsPerSymbol - 1 - bit)) & 1;
        }
    }
    scramble(bits);
    return bits;
}

}  // namespace aeromodem::vdl2
