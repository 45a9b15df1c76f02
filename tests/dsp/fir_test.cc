#include "dsp/fir.h"

#include <gtest/gtest.h>

#include "tests/dsp/draws.h"

namespace aeromodem {
namespace {

Sample in_the_stated_order(const Sample* input, const std::vector<float>& taps) {
    Sample sums[4];
    for (std::size_t n = 0; n < taps.size(); ++n) {
        const volatile float i = input[n].real() * taps[n],
                             q = input[n].imag() * taps[n];  // unfused
        sums[n % 4] += Sample(i, q);
    }
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

TEST(FirRun, IsTheSumInItsStatedOrderToTheLastBitOnNarrowAndWideVectors) {
    std::mt19937 random(1);
    for (const long stride : {1, 2, 3, 4, 5, 6, 7, 8, 10, 25}) {
        for (const long tap_count : {4, 20, 88}) {
            for (const auto& [count, spacing] : {std::pair(16L, 1L), {17, 3}, {47, 1}}) {
                const Samples input =
                    random_samples(random, (count - 1) * stride + tap_count + kFirOverrun);
                const std::vector<float> taps = random_normals(random, tap_count);
                std::vector<float> twice;
                for (const float tap : taps) twice.insert(twice.end(), 2, tap);
                Samples expected(count * spacing + 1);
                for (long i = 0; i < count; ++i) {
                    expected[i * spacing] = in_the_stated_order(&input[i * stride], taps);
                }
                for (const auto filter : {filter_run, filter_run_narrowly}) {
                    Samples output(expected.size());
                    filter({input.data(), stride, twice.data(), tap_count, output.data(), spacing,
                            count});
                    ASSERT_TRUE(output == expected) << stride << ", " << tap_count << ", " << count;
                }
            }
        }
    }
}

}  // namespace
}  // namespace aeromodem
