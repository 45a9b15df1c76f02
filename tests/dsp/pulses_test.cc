#include "dsp/pulses.h"

#include <gtest/gtest.h>

#include "tests/dsp/responses.h"

namespace aeromodem {
namespace {

// A grid, and the times at which the textbook formulas divide zero by zero.
std::vector<double> telling_times(double roll_off) {
    std::vector<double> times{0.5 / roll_off, -0.5 / roll_off, 0.25 / roll_off, -0.25 / roll_off};
    for (double time = -8; time <= 8; time += 0.25) times.push_back(time);
    return times;
}

TEST(Pulses, TheRaisedCosineHasItsSpectrum) {
    for (const double roll_off : {0.31, 0.6}) {
        for (const double time : telling_times(roll_off)) {
            EXPECT_NEAR(raised_cosine(time, roll_off), pulse_from_spectrum(time, roll_off, 1), 1e-6)
                << roll_off << " at " << time;
        }
    }
}

TEST(Pulses, TheRootRaisedCosineHasTheRootOfThatSpectrum) {
    for (const double roll_off : {0.31, 0.6}) {
        for (const double time : telling_times(roll_off)) {
            EXPECT_NEAR(root_raised_cosine(time, roll_off),
                        pulse_from_spectrum(time, roll_off, 0.5), 1e-6)
                << roll_off << " at " << time;
        }
    }
}

}  // namespace
}  // namespace aeromodem
