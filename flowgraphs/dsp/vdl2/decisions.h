// What the demodulator makes of the symbols after the sync word.
#pragma once

#include <span>
#include <utility>

#include "dsp/vdl2/sync.h"

namespace aeromodem::vdl2 {

struct Decision {
    int phase;
    int second_phase;  // the neighbour that is next nearest
    float margin;      // how much nearer `phase` is; proportional to the log-likelihood ratio
};

// `aligned` is the symbol at unit level, turned back by `phase`, which is the nearest.
inline Decision decision_near(int phase, Sample aligned) {
    const float toward_second = kDiagonal * (aligned.real() + std::abs(aligned.imag()));
    return {phase, wrap_phase(phase + 1 - 2 * (aligned.imag() < 0)),
            aligned.real() - toward_second};
}

// The three bits, still scrambled, of the step between two phases.
constexpr int triplet_between(int from_phase, int to_phase) {
    return kTripletOfStep[wrap_phase(to_phase - from_phase)];
}

inline int phase_before(std::span<const Decision> decisions, std::size_t symbol) {
    return symbol == 0 ? kSyncPhases.back() : decisions[symbol - 1].phase;
}

// The descrambled bits, from the header on.
inline Bits bits_of(std::span<const Decision> decisions) {
    // A step's three bits and a zero, which the next step overwrites.
    static constexpr auto kBitsOfStep = [] {
        std::array<std::array<std::uint8_t, kBitsPerSymbol + 1>, kPhases> all{};
        for (int step = 0; step < kPhases; ++step) {
            for (int bit = 0; bit < kBitsPerSymbol; ++bit) {
                all[step][bit] = kTripletOfStep[step] >> (kBitsPerSymbol - 1 - bit) & 1;
            }
        }
        return all;
    }();
    Bits bits(kBitsPerSymbol * decisions.size() + 1);
    std::uint8_t* next = bits.data();
    int before = kSyncPhases.back();
    for (const Decision& decision : decisions) {
        const int phase = decision.phase;
        std::ranges::copy(kBitsOfStep[wrap_phase(phase - std::exchange(before, phase))], next);
        next += kBitsPerSymbol;
    }
    bits.pop_back();
    scramble(bits);
    return bits;
}

}  // namespace aeromodem::vdl2
