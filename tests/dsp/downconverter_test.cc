#include "dsp/downconverter.h"

#include <gtest/gtest.h>

#include "tests/dsp/responses.h"

namespace aeromodem {
namespace {

constexpr double kCentre = 0.2137, kInputsPerOutput = 3.7;

Samples downconverted(const Samples& input, std::size_t piece) {
    Downconverter converter(kCentre, low_pass(0.1, 7, 32, 512), kInputsPerOutput);
    Samples output;
    const auto keep = [&](const Samples& more) {
        output.insert(output.end(), more.begin(), more.end());
    };
    for (std::size_t done = 0; done < input.size(); done += piece) {
        keep(converter.push(std::span(input).subspan(done, std::min(piece, input.size() - done))));
    }
    keep(converter.finish());
    return output;
}

TEST(Downconverter, MovesAToneWithNoDelayAndDropsItsNeighbour) {
    Samples input = tone(kCentre + 0.02, 2000);
    for (std::size_t n = 0; n < input.size(); ++n) input[n] += tone_at(kCentre - 0.25, n);
    for (const std::size_t piece : {1, 37, 2000}) {
        const Samples output = downconverted(input, piece);
        ASSERT_GE(output.size() * kInputsPerOutput, input.size());
        for (int i = 10; i < 530; ++i) {  // where the filter is full
            ASSERT_LT(std::abs(output[i] - tone_at(0.02, i * kInputsPerOutput)), 1e-3)
                << "pieces of " << piece << ", output " << i;
        }
    }
}

TEST(Downconverter, TakesSamplesThatAreNotFiniteForZero) {
    Samples spoilt = tone(kCentre, 203), zeroed = spoilt;
    spoilt[50] = {NAN, 1};
    spoilt[101] = {1, -INFINITY};
    spoilt[202] = {INFINITY, NAN};
    zeroed[50] = zeroed[101] = zeroed[202] = 0;
    EXPECT_TRUE(downconverted(spoilt, 203) == downconverted(zeroed, 203));
}

}  // namespace
}  // namespace aeromodem
