#include "dsp/hfdl/pdu.h"

#include <gtest/gtest.h>

#include "tests/dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

TEST(HfdlPdu, EachVectorIsPartsEndToEndWhoseFcsHolds) {
    for (const HfdlVector& vector : hfdl_vectors()) {
        int end = 0;
        for (const Part part : claimed_parts(vector.mpdu)) {
            EXPECT_EQ(part.begin, end);
            EXPECT_TRUE(fcs_holds(vector.mpdu, part)) << vector.bit_rate << " at " << end;
            end = part.end;
        }
        EXPECT_EQ(end, std::ssize(vector.mpdu)) << vector.bit_rate;
    }
}

TEST(HfdlPdu, AWrongBitFailsTheFcsOfItsOwnPartAlone) {
    const Octets& sent = hfdl_vectors().at(4).mpdu;
    const std::vector<Part> parts = claimed_parts(sent);
    ASSERT_EQ(parts.size(), 4);
    for (int octet = 0; octet < std::ssize(sent); ++octet) {
        Octets heard = sent;
        heard[octet] ^= 1 << octet % 8;
        for (const Part part : parts) {
            ASSERT_EQ(fcs_holds(heard, part), octet < part.begin || octet >= part.end) << octet;
        }
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
