#include "dsp/hfdl/baseband.h"

#include <gtest/gtest.h>

#include "tests/dsp/responses.h"

namespace aeromodem::hfdl {
namespace {

// Two root raised cosines of roll-off 0.31 in a row.
double both_pulses(double symbols) { return pulse_from_spectrum(symbols, 0.31, 1); }

// A symbol of unit energy, at two samples a symbol, which peaks at sample 40.
Samples unit_symbol() {
    Samples samples;
    for (int n = -40; n <= 40; ++n) {
        samples.push_back(pulse_from_spectrum(n / 2.0, 0.31, 0.5) / std::sqrt(2));
    }
    return samples;
}

TEST(HfdlFilters, TheMatchedFilterHasUnitEnergy) {
    EXPECT_NEAR(noise_gain(matched_filter()), 1, 1e-3);
}

// The tolerances leave room for the filter's tails, which are cut at six symbols.
TEST(HfdlFilters, TheMatchedFilterReadsARaisedCosineAndItsSlope) {
    const Samples input = unit_symbol();
    for (double symbols = -4; symbols <= 4; symbols += 0.125) {
        const double position = 40 + 2 * symbols;
        const double slope = (both_pulses(symbols + 1e-4) - both_pulses(symbols - 1e-4)) / 2e-4;
        EXPECT_NEAR(read_at(matched_filter(), input, position).real(), both_pulses(symbols), 2e-3);
        EXPECT_NEAR(read_at(matched_filter_slope(), input, position).real(), slope, 1e-2);
        EXPECT_NEAR(pulse_overlap(symbols), both_pulses(symbols), 1e-5);
    }
}

TEST(HfdlFilters, TheOverlapBeyondItsReachIsUnderFourInAThousand) {
    for (double symbols = kOverlapReach; symbols < 12; symbols += 0.0625) {
        EXPECT_LT(std::abs(both_pulses(symbols)), 0.004) << symbols;
    }
}

TEST(HfdlBaseband, ScalesAnyLevelToOneAndRemovesTheOffset) {
    for (const float level : {1e-25f, 1.f, 1e25f}) {
        Samples input = tone(140.0 / 3600, 1003);
        for (Sample& sample : input) sample *= level;
        const Samples output = normalised(input, 40);
        ASSERT_EQ(output.size(), input.size());
        for (std::size_t n = 0; n < output.size(); ++n) {
            ASSERT_LT(std::abs(output[n] - tone_at(100.0 / 3600, n)), 1e-5) << level << ", " << n;
        }
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
