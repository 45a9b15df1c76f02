// The constants of the VDL Mode 2 physical layer (ICAO Annex 10, Volume III, Part I, chapter 6).
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "dsp/types.h"

namespace aeromodem::vdl2 {

inline constexpr double kSymbolRateHz = 10'500;
inline constexpr int kBitsPerSymbol = 3;
inline constexpr int kBitRate = 31'500;
inline constexpr double kRollOff = 0.6;

// A symbol is one of eight phases, counted in eighths of a turn anticlockwise. The step from one
// to the next carries three bits, of which the first is the highest bit here.
inline constexpr int kPhases = 8;
inline constexpr std::array<int, kPhases> kTripletOfStep{0b000, 0b001, 0b011, 0b010,
                                                         0b110, 0b111, 0b101, 0b100};

inline constexpr int kRampSymbols = 5;  // all of step 0; older editions have 4
inline constexpr int kSyncSymbols = 16;
inline constexpr std::array<int, kSyncSymbols> kSyncSteps{0, 3, 2, 4, 0, 1, 6, 4,
                                                          1, 7, 2, 5, 6, 5, 7, 3};

inline constexpr std::size_t kShortestFrameOctets = 11;  // two addresses, control and FCS

inline constexpr float kDiagonal = std::numbers::sqrt2_v<float> / 2;
inline constexpr std::array<Sample, kPhases> kConstellation{{{1, 0},
                                                             {kDiagonal, kDiagonal},
                                                             {0, 1},
                                                             {-kDiagonal, kDiagonal},
                                                             {-1, 0},
                                                             {-kDiagonal, -kDiagonal},
                                                             {0, -1},
                                                             {kDiagonal, -kDiagonal}}};

constexpr int wrap_phase(int phase) { return phase & (kPhases - 1); }

constexpr std::size_t symbols_for(std::size_t bits) {
    return (bits + kBitsPerSymbol - 1) / kBitsPerSymbol;
}

// Scrambles or descrambles everything after the sync word: s[n] = s[n−1] XOR s[n−15].
inline void scramble(Bits& bits) {
    static const Bits period = [] {
        Bits sequence((1 << 15) - 1);
        unsigned state = 0b110100101011001;  // s[−1] is the highest bit
        for (auto& bit : sequence) {
            bit = ((state >> 14) ^ state) & 1;
            state = (state >> 1) | (bit << 14);
        }
        return sequence;
    }();
    for (auto first = bits.begin(); first != bits.end();) {
        const auto end = first + std::min(std::ssize(period), bits.end() - first);
        first = std::transform(first, end, period.begin(), first, std::bit_xor{});
    }
}

}  // namespace aeromodem::vdl2
