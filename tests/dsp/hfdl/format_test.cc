#include "dsp/hfdl/format.h"

#include <gtest/gtest.h>

#include "tests/dsp/notation.h"

namespace aeromodem::hfdl {
namespace {

TEST(HfdlSequences, HaveTheAutocorrelationOfMaximalSequences) {
    for (const std::string_view sequence : {kSequenceA, kSequenceM, kSequenceT}) {
        for (std::size_t lag = 1; lag < sequence.size(); ++lag) {
            int sum = 0;
            for (std::size_t n = 0; n < sequence.size(); ++n) {
                sum += sequence[n] == sequence[(n + lag) % sequence.size()] ? 1 : -1;
            }
            ASSERT_EQ(sum, -1) << sequence << " at " << lag;
        }
    }
}

TEST(HfdlScrambler, FollowsItsRecurrenceAndRestartsAfter120Symbols) {
    Bits sequence = digits("100110101001011");  // s[−15] to s[−1]
    for (int n = 0; n < 120; ++n) sequence.push_back(sequence[n + 14] ^ sequence[n]);
    for (int n = 0; n < 5040; ++n) ASSERT_EQ(is_scrambled(n), sequence[15 + n % 120] == 1) << n;
}

TEST(HfdlInterleaver, IsTheTableOfFortyRowsInEveryMode) {
    const int columns_of[]{54, 54, 108, 162, 126, 126, 252, 378};
    for (int mode = 0; mode < 8; ++mode) {
        const int columns = columns_of[mode], step = mode < 4 ? 17 : 23;
        const int copies = mode % 4 == 0 ? 2 : 1;
        std::vector table(40, std::vector<int>(columns));
        for (int j = 0; j < 40 * columns; ++j) table[9 * j % 40][j / 40] = j / copies;
        std::vector<int> expected;
        for (int k = 0; k < 40 * columns; ++k) {
            const int column = (k / 40 - step * k) % columns;
            expected.push_back(table[k % 40][column < 0 ? column + columns : column]);
        }
        EXPECT_EQ(coded_bit_order(kModes[mode]), expected) << mode;
    }
}

TEST(HfdlInterleaver, SendsEachCodedBitOnceForEachCopy) {
    for (const Mode& mode : kModes) {
        std::vector<int> times(mode.coded_bits());
        for (const int bit : coded_bit_order(mode)) ++times.at(bit);
        EXPECT_EQ(times, std::vector<int>(times.size(), mode.bit_rate == 300 ? 2 : 1));
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
