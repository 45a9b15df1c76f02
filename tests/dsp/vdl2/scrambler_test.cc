#include <gtest/gtest.h>

#include "dsp/vdl2/air_interface.h"
#include "tests/dsp/draws.h"
#include "tests/dsp/notation.h"

namespace aeromodem::vdl2 {
namespace {

TEST(Vdl2Scrambler, StartsEveryBurstWithTheKnownValues) {
    for (int burst = 0; burst < 2; ++burst) {
        Bits bits(48);
        scramble(bits);
        EXPECT_EQ(bits, digits("000100110001101111000100001001010000111110001100"));
    }
}

// The longest burst is over four periods of the sequence.
TEST(Vdl2Scrambler, AddsItsRecurrenceAllThroughTheLongestBurst) {
    std::mt19937 random(1);
    const Bits plain = bits_in(random_octets(random, 17'000));
    Bits sent = plain, sequence = digits("100110101001011");  // s[−15] to s[−1]
    scramble(sent);
    for (std::size_t n = 0; n < plain.size(); ++n) {
        sequence.push_back(sequence[n + 14] ^ sequence[n]);
        ASSERT_EQ(sent[n], plain[n] ^ sequence.back()) << n;
    }
}

}  // namespace
}  // namespace aeromodem::vdl2
