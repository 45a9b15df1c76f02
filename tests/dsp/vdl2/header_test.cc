#include "dsp/vdl2/header.h"

#include <gtest/gtest.h>

#include "tests/dsp/notation.h"
#include "tests/dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

TEST(HeaderCode, WritesAndReadsEachVectorsHeader) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        EXPECT_EQ(make_header(vector.length_bits), vector.header) << vector.name;
        EXPECT_EQ(read_header(vector.header), vector.length_bits) << vector.name;
    }
}

TEST(HeaderCode, EachBitOfTheLengthHasItsColumnOfTheParityMatrix) {
    const Bits rows[]{digits("00000000111111111111"), digits("00111111000011111111"),
                      digits("11000111001100001111"), digits("11011011010100110011"),
                      digits("01101001111001010101")};
    for (int bit = 0; bit < 17; ++bit) {
        Bits expected(20);
        expected[3 + bit] = 1;
        for (const Bits& row : rows) expected.push_back(row[3 + bit]);
        EXPECT_EQ(make_header(1 << bit), expected) << bit;
    }
}

// The code is linear, so one word stands for all. This one stays long enough whatever is flipped.
TEST(HeaderCode, RefusesAnyOneOrTwoWrongBits) {
    ASSERT_EQ(read_header(make_header(131'071)), 131'071);
    for (int one = 0; one < 25; ++one) {
        for (int other = 0; other <= one; ++other) {
            Bits header = make_header(131'071);
            header[one] ^= 1;
            if (other != one) header[other] ^= 1;
            ASSERT_FALSE(read_header(header)) << one << ", " << other;
        }
    }
}

TEST(HeaderCode, RefusesALengthThatHoldsNoFrame) {
    constexpr int kElevenOctetsAndTwoFlags = 104;
    EXPECT_TRUE(read_header(make_header(kElevenOctetsAndTwoFlags)));
    EXPECT_FALSE(read_header(make_header(kElevenOctetsAndTwoFlags - 1)));
}

}  // namespace
}  // namespace aeromodem::vdl2
