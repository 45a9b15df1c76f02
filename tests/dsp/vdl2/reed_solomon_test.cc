#include "dsp/vdl2/reed_solomon.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/dsp/draws.h"
#include "tests/dsp/notation.h"

namespace aeromodem::vdl2 {
namespace {

// Long multiplication, modulo x^8 + x^7 + x^2 + x + 1.
int field_product(int one, int other) {
    int product = 0;
    for (; other != 0; other >>= 1) {
        if (other & 1) product ^= one;
        one = one << 1 ^ (one & 0x80 ? 0x187 : 0);
    }
    return product;
}

Block block_of(const Octets& data) {
    Block block{.data_octets = data.size()};
    std::ranges::copy(data, block.octets.begin());
    block.set_parity();
    return block;
}

Octets parity_of(const Block& block) { return {block.octets.begin() + 249, block.octets.end()}; }

// As a receiver has it, with zeros for the parity that was not sent.
Block as_received(Block block) {
    std::fill(block.octets.begin() + 249 + block.parity_octets(), block.octets.end(), 0);
    return block;
}

std::vector<int> sent_columns(const Block& block) {
    std::vector<int> columns;
    for (std::size_t i = 0; i < block.data_octets; ++i) columns.push_back(i);
    for (std::size_t i = 0; i < block.parity_octets(); ++i) columns.push_back(249 + i);
    return columns;
}

Block with_errors(const Block& sent, int errors, std::mt19937& random) {
    Block block = as_received(sent);
    std::vector<int> columns = sent_columns(block);
    std::ranges::shuffle(columns, random);
    for (int i = 0; i < errors; ++i) block.octets[columns[i]] ^= 1 + random() % 255;
    return block;
}

int octets_apart(const Block& one, const Block& other) {
    const Block a = as_received(one), b = as_received(other);
    int count = 0;
    for (int column = 0; column < 255; ++column) count += a.octets[column] != b.octets[column];
    return count;
}

// Each edge of the standard's table: data octets, and the parity octets sent with them.
constexpr std::pair<int, int> kParityTable[]{{1, 0},  {2, 0},  {3, 2},  {30, 2},
                                             {31, 4}, {67, 4}, {68, 6}, {249, 6}};

TEST(ReedSolomon, SendsTheParityThatTheStandardsTableGives) {
    for (const auto& [data, parity] : kParityTable) {
        EXPECT_EQ(block_of(Octets(data)).parity_octets(), parity) << data;
    }
}

TEST(ReedSolomon, EveryBlockHasTheGeneratorsSixRoots) {
    std::mt19937 random(1);
    for (int size = 1; size <= 249; size += 4) {
        const Block block = block_of(random_octets(random, size));
        for (int power = 1, root = 2; power <= 125; ++power, root = field_product(root, 2)) {
            if (power < 120) continue;
            int value = 0;
            for (const int octet : block.octets) value = field_product(value, root) ^ octet;
            ASSERT_EQ(value, 0) << size << " octets, at a^" << power;
        }
    }
}

TEST(ReedSolomon, TheParityOfOneIsTheGenerator) {
    Octets one(249);
    one.back() = 1;
    EXPECT_EQ(parity_of(block_of(one)), hex("d9633ed98217"));
}

TEST(ReedSolomon, AShortBlockIsFilledAfterItsData) {
    const Block block = block_of(hex("7e0412166ab0f4d8e70b20a5f9fa8eb8cf0f"));
    EXPECT_EQ(parity_of(block), hex("7e20f6a40400"));
}

TEST(ReedSolomon, TheSyndromeIsTheErrorInTheParitySent) {
    Block block = as_received(block_of(Octets(40, 0xA5)));
    EXPECT_EQ(block.syndrome(), 0);
    block.octets[249] ^= 0x12;
    block.octets[252] ^= 0xF4;
    EXPECT_EQ(block.syndrome(), 0xF4000012);
}

TEST(ReedSolomon, CorrectsHalfAsManyOctetsAsItSendsParity) {
    std::mt19937 random(2);
    for (const auto& [data, parity] : kParityTable) {
        for (int trial = 0; trial < 400; ++trial) {
            const Block sent = block_of(random_octets(random, data));
            const int errors = trial % (parity / 2 + 1);
            const auto mended = with_errors(sent, errors, random).corrected();
            ASSERT_TRUE(mended) << errors << " errors in " << data;
            ASSERT_EQ(octets_apart(*mended, sent), 0) << errors << " errors in " << data;
        }
    }
}

TEST(ReedSolomon, BeyondItsReachGivesNothingOrASoundBlockWithinIt) {
    std::mt19937 random(3);
    for (const auto& [data, parity] : kParityTable) {
        for (int trial = 0; trial < 400 && parity > 0; ++trial) {
            const Block sent = block_of(random_octets(random, data));
            const Block heard = with_errors(sent, parity / 2 + 1 + trial % 2, random);
            const auto mended = heard.corrected();
            if (!mended) continue;
            const Block sound = block_of({mended->octets.begin(), mended->octets.begin() + data});
            ASSERT_EQ(octets_apart(*mended, sound), 0) << data;
            ASSERT_LE(octets_apart(*mended, heard), parity / 2) << data;
        }
    }
}

TEST(ReedSolomon, WithTwoParityOctetsAgreesWithAnExhaustiveSearch) {
    std::mt19937 random(4);
    int found = 0;
    for (int trial = 0; trial < 60; ++trial) {
        const Block heard = with_errors(block_of(random_octets(random, 30)), 2, random);
        bool has_sound_neighbour = false;
        for (const int column : sent_columns(heard)) {
            Block neighbour = heard;
            for (int value = 0; value < 256; ++value) {
                neighbour.octets[column] = value;
                has_sound_neighbour |= neighbour.syndrome() == 0;
            }
        }
        ASSERT_EQ(heard.corrected().has_value(), has_sound_neighbour) << trial;
        found += has_sound_neighbour;
    }
    EXPECT_GT(found, 0);  // about one in eight
}

}  // namespace
}  // namespace aeromodem::vdl2
