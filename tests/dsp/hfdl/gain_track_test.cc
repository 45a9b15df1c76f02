#include "dsp/hfdl/gain_track.h"

#include <gtest/gtest.h>

#include "dsp/hfdl/format.h"

namespace aeromodem::hfdl {
namespace {

// Two tones beat, as a fading path does. Only the probes' cells are seen, through the longest
// burst.
TEST(GainTrack, FollowsAGainBetweenProbesAtEverySpeed) {
    constexpr int kCells = 1620, kPeriod = kBlockPeriod / kCellSymbols;
    for (const double doppler_hz : {0.0, 0.1, 1.0, 8.0}) {
        const auto gain = [&](int cell) {
            const double rad = 2 * kPi * doppler_hz * cell * kCellSymbols / kSymbolRate;
            return Sample(std::polar(0.8, rad) + std::polar(0.6, 1 - 0.7 * rad));
        };
        std::vector<GainObservation> seen;
        for (int cell = 0; cell < kCells; ++cell) {
            if (cell % kPeriod < 3) seen.push_back({cell, 1e4, 1e4f * gain(cell)});
        }
        GainTrack track(kCells, 1);
        for (int round = 0; round < 3; ++round) track.fit(seen);
        for (int cell = 0; cell < kCells - kPeriod; ++cell) {
            ASSERT_LT(std::abs(track.at(cell * kCellSymbols) - gain(cell)), 0.02)
                << doppler_hz << " Hz, cell " << cell;
        }
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
