#include "dsp/interpolator.h"

#include <gtest/gtest.h>

#include "tests/dsp/draws.h"
#include "tests/dsp/responses.h"

namespace aeromodem {
namespace {

// Not symmetric, so that taps in the wrong order show. It is zero from ±4.
double lopsided_kernel(double time) { return std::max(0.0, 4 - std::abs(time)) * (0.3 + time / 8); }

TEST(Interpolator, IsTheConvolutionSumWithinAndBeyondItsInput) {
    std::mt19937 random(1);
    const Samples input = random_samples(random, 101);
    const Interpolator filter(lopsided_kernel, 4, 16);
    // Steps whose phases repeat, drift slowly either way, or do neither.
    for (const double step :
         {1.0, 2.0, 4.0, 0.25, 2.5, 2.0 / 3, 1.0013, 0.9971, 1 + 1e-12, 0.3, 1.007, 1.013, 2.71}) {
        const double first = -7.2001;
        Samples output(static_cast<int>(116 / step));
        filter.read(input, first, step, output);
        for (std::size_t i = 0; i < output.size(); ++i) {
            const double time = std::round(16 * (first + i * step)) / 16;
            Sample sum;
            for (std::size_t n = 0; n < input.size(); ++n) {
                sum += input[n] * static_cast<float>(lopsided_kernel(time - n));
            }
            ASSERT_LT(std::abs(output[i] - sum), 1e-5) << "step " << step << ", output " << i;
        }
    }
}

TEST(Interpolator, GivesTheSameBitsHoweverAReadingIsCut) {
    std::mt19937 random(2);
    const Samples input = random_samples(random, 300);
    for (const double step : {0.79, 0.25, 2.0 / 3, 1.0, 2.5, 1.00005, 0.9999}) {
        Samples whole(390);
        fractional_delay().read(input, -3.3, step, whole);
        for (const int piece : {1, 3, 65}) {
            Samples pieces(whole.size());
            for (int done = 0; done < std::ssize(pieces); done += piece) {
                fractional_delay().read(input, -3.3, step, std::span(pieces).subspan(done, piece),
                                        done);
            }
            EXPECT_TRUE(pieces == whole) << step << ", " << piece;
        }
    }
}

TEST(Interpolator, ReadsTheSameAfterMoreSamplesThanAnIntCounts) {
    std::mt19937 random(3);
    const Samples input = random_samples(random, 300);
    Samples early(100), late(100);
    fractional_delay().read(input, 0, 2.5, early);
    fractional_delay().read(input, -5e10, 2.5, late, 20'000'000'000);
    EXPECT_TRUE(late == early);
}

TEST(LowPass, MeetsKaisersDesignFormulas) {
    constexpr double kCutOff = 0.25, kBeta = 7;
    constexpr int kHalfSpan = 16;
    const double attenuation_db = kBeta / 0.1102 + 8.7;
    const double transition = (attenuation_db - 7.95) / (14.36 * 2 * kHalfSpan);
    const double ripple = std::pow(10, -(attenuation_db - 2) / 20);  // the formulas are empirical
    const Interpolator filter = low_pass(kCutOff, kBeta, kHalfSpan, 1);
    const auto gain = [&](double frequency) {
        return std::abs(read_at(filter, tone(frequency, 64), 32));
    };
    EXPECT_NEAR(gain(kCutOff), 0.5, ripple);
    for (double away = transition / 2; away <= kCutOff; away += 0.002) {
        EXPECT_NEAR(gain(kCutOff - away), 1, ripple) << away;
        EXPECT_LT(gain(kCutOff + away), ripple) << away;
    }
}

TEST(FractionalDelay, ReadsAToneBetweenItsSamples) {
    for (const double frequency : {-0.35, -0.1, 0.0, 0.2, 0.3, 0.35}) {
        const Samples input = tone(frequency, 40);
        for (double time = 20; time <= 21; time += 1.0 / 512) {
            const Sample read = read_at(fractional_delay(), input, time);
            ASSERT_LT(std::abs(read - tone_at(frequency, time)), 1e-3) << frequency << ", " << time;
        }
    }
}

}  // namespace
}  // namespace aeromodem
