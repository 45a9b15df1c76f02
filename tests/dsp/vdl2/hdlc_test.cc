#include "dsp/vdl2/hdlc.h"

#include <gtest/gtest.h>

#include "dsp/octets.h"
#include "tests/dsp/draws.h"
#include "tests/dsp/notation.h"
#include "tests/dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

Bits stuffed_bit_by_bit(const std::vector<Octets>& frames) {
    std::string stream = "01111110";
    for (const Octets& frame : frames) {
        for (const int bit : bits_in(frame)) {
            stream += bit ? '1' : '0';
            if (stream.ends_with("11111")) stream += '0';
        }
        stream += "01111110";
    }
    return digits(stream);
}

Stream packed(const Bits& bits) { return Stream(pack(bits), bits.size()); }

std::vector<Octets> frames_in(const Bits& stream) {
    std::vector<Octets> frames;
    for (const FoundFrame& frame : find_frames(packed(stream))) frames.push_back(frame.data);
    return frames;
}

TEST(Octets, EveryValueGoesLeastSignificantBitFirst) {
    Octets all;
    for (int value = 0; value < 256; ++value) all.push_back(value);
    EXPECT_EQ(unpack(all), bits_in(all));
    EXPECT_EQ(pack(bits_in(all)), all);
    EXPECT_EQ(pack(digits("10000000011")), hex("0106"));
}

TEST(Hdlc, StuffsAsABitByBitSenderDoes) {
    std::mt19937 random(1);
    for (int trial = 0; trial < 200; ++trial) {
        std::vector<Octets> frames(1 + trial % 3);
        for (Octets& frame : frames) {
            frame = random_octets(random, 11 + random() % 30);
            for (std::uint8_t& octet : frame) octet |= random();  // for many runs of ones
        }
        const Stream stream = hdlc_stream(frames);
        const Bits expected = stuffed_bit_by_bit(frames);
        ASSERT_EQ(stream.size(), expected.size()) << trial;
        ASSERT_EQ(Octets(stream.octets().begin(), stream.octets().end()), pack(expected)) << trial;
    }
}

TEST(Hdlc, FindsEachVectorsFrames) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        const Bits stream = stuffed_bit_by_bit(vector.frames);
        ASSERT_EQ(stream.size(), vector.length_bits) << vector.name;
        EXPECT_EQ(frames_in(stream), vector.frames) << vector.name;
    }
}

// The stream is searched a window at a time.
TEST(Hdlc, FindsAFrameAfterAnyNumberOfBitsAndNotIfItsLastFlagIsCut) {
    const Octets frame = hex("0412166ab0f4d8f70348697eff88fb");
    for (int before = 0; before < 120; ++before) {
        Bits stream = stuffed_bit_by_bit({frame});
        stream.insert(stream.begin(), before, before % 2);
        ASSERT_EQ(frames_in(stream), std::vector<Octets>{frame}) << before;
        stream.pop_back();
        ASSERT_TRUE(frames_in(stream).empty()) << before;
    }
}

TEST(Hdlc, AWrongBitCostsItsOwnFrameAlone) {
    const Octets first = hex("0412166ab0f4d8f70348697eff88fb");
    const Octets last = hex("b2f4d8f60612166bb1b9f6");
    const Bits stream = stuffed_bit_by_bit({first, last});
    const FoundFrame place = find_frames(packed(stream)).at(0);
    ASSERT_EQ(place.begin_bit, 8);
    ASSERT_EQ(place.end_bit, 8 + 125);
    for (std::size_t bit = place.begin_bit; bit < place.end_bit; ++bit) {
        Bits spoilt = stream;
        spoilt[bit] ^= 1;
        ASSERT_EQ(frames_in(spoilt), std::vector<Octets>{last}) << bit;
    }
}

TEST(Hdlc, AFrameShorterThanItsAddressesIsNoneThoughItsFcsHolds) {
    EXPECT_TRUE(frames_in(stuffed_bit_by_bit({hex("07072a000100099dbc")})).empty());
}

}  // namespace
}  // namespace aeromodem::vdl2
