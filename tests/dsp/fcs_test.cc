#include "dsp/fcs.h"

#include <gtest/gtest.h>

#include "tests/dsp/draws.h"
#include "tests/dsp/notation.h"
#include "tests/dsp/vectors.h"

namespace aeromodem {
namespace {

// The CRC catalogue's check value for CRC-16/X-25 is 906E, over ASCII "123456789".
const Octets kCatalogueCheck = hex("3132333435363738396e90");

TEST(Fcs, HoldsForThePublishedCheckValueAndNoOther) {
    Octets frame = kCatalogueCheck;
    for (int value = 0; value <= 0xFFFF; ++value) {
        frame[9] = value & 0xFF;
        frame[10] = value >> 8;
        ASSERT_EQ(fcs_holds(frame), value == 0x906E) << value;
    }
}

TEST(Fcs, AgreesWithAShiftRegister) {
    std::mt19937 random(1);
    for (int size = 1; size < 300; ++size) {
        Octets frame = random_octets(random, size);
        unsigned crc = 0xFFFF;
        for (const int bit : bits_in(frame)) crc = crc >> 1 ^ ((crc ^ bit) & 1 ? 0x8408 : 0);
        frame.push_back(~crc);
        frame.push_back(~crc >> 8);
        ASSERT_TRUE(fcs_holds(frame)) << size;
    }
}

TEST(Fcs, HoldsForEveryFrameThatDumpvdl2Accepted) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        for (const Octets& frame : vector.frames) EXPECT_TRUE(fcs_holds(frame)) << vector.name;
    }
}

TEST(Fcs, CatchesAnyOneOrTwoWrongBits) {
    for (std::size_t one = 0; one < 8 * kCatalogueCheck.size(); ++one) {
        for (std::size_t other = 0; other <= one; ++other) {
            Octets frame = kCatalogueCheck;
            frame[one / 8] ^= 1 << one % 8;
            if (other != one) frame[other / 8] ^= 1 << other % 8;
            ASSERT_FALSE(fcs_holds(frame)) << one << ", " << other;
        }
    }
}

TEST(Fcs, NeedsSomethingToCover) {
    // The CRC of nothing is 0000, which a dead channel would give.
    for (int size = 0; size <= 2; ++size) EXPECT_FALSE(fcs_holds(Octets(size))) << size;
}

}  // namespace
}  // namespace aeromodem
