#include "dsp/hfdl/encoder.h"

#include <gtest/gtest.h>

#include <bit>

#include "tests/dsp/draws.h"
#include "tests/dsp/hfdl/plain_code.h"
#include "tests/dsp/notation.h"
#include "tests/dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// Counts, by weight, the paths that leave state 0 and first come back to it.
void count_detours(unsigned history, int weight, std::vector<int>& counts) {
    weight += std::popcount<unsigned>(code_pair(history));
    if (weight >= std::ssize(counts)) return;
    if (history % 64 == 0) {
        ++counts[weight];
        return;
    }
    for (const int bit : {0, 1}) count_detours(history % 64 * 2 + bit, weight, counts);
}

// The (133, 171) code's free distance is 10, and the textbooks list 11, 38 and 193 paths from
// there.
TEST(ConvolutionalCode, HasThePublishedDistanceSpectrum) {
    std::vector<int> counts(15);
    count_detours(1, 0, counts);
    EXPECT_EQ(counts, (std::vector{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 11, 0, 38, 0, 193}));
}

TEST(ConvolutionalCode, FollowsItsGeneratorsThroughFlushAndFill) {
    std::mt19937 random(1);
    const Octets octets = random_octets(random, 60);
    Bits input = bits_in(octets);
    input.resize(540);
    EXPECT_EQ(convolve(octets, 540), plainly_coded(input));
}

TEST(HfdlEncoder, SendsEachVectorsSymbols) {
    ASSERT_EQ(hfdl_vectors().size(), kModes.size());
    for (const HfdlVector& vector : hfdl_vectors()) {
        EXPECT_EQ(encode_burst(vector.mpdu, find_mode(vector.bit_rate, vector.slots)),
                  vector.phases)
            << vector.bit_rate << " bit/s in " << vector.slots;
    }
}

TEST(HfdlEncoder, TakesEachModesLargestPduAndNoMore) {
    const int largest[]{66, 134, 269, 404, 156, 314, 629, 944};
    for (std::size_t i = 0; i < kModes.size(); ++i) {
        EXPECT_EQ(encode_burst(Octets(largest[i]), kModes[i]).size(), i < 4 ? 4219 : 8539);
        EXPECT_THROW(encode_burst(Octets(largest[i] + 1), kModes[i]), std::invalid_argument);
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
