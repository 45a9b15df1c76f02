#include <gtest/gtest.h>

#include "dsp/vdl2/reed_solomon.h"
#include "tests/dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

TEST(Vdl2Interleaver, SendsColumnByColumnAndSkipsWhatAShortBlockLacks) {
    std::vector<std::pair<int, int>> expected, order;
    for (int column = 0; column < 255; ++column) {
        expected.emplace_back(0, column);
        expected.emplace_back(1, column);
        if (column < 3 || column == 249 || column == 250) expected.emplace_back(2, column);
    }
    for (const Cell& cell : sending_order(blocks_for(8 * (2 * 249 + 2) + 1))) {
        order.emplace_back(cell.block, cell.column);
    }
    EXPECT_EQ(order, expected);
}

TEST(Vdl2Interleaver, SortsEachVectorsOctetsIntoSoundBlocks) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        SCOPED_TRACE(vector.name);
        std::vector<Block> blocks = blocks_for(vector.length_bits);
        const std::vector<Cell> order = sending_order(blocks);
        ASSERT_EQ(blocks.size(), vector.block_data_octets.size());
        ASSERT_EQ(order.size(), vector.interleaved.size());
        EXPECT_EQ(burst_bits(vector.length_bits), 25 + 8 * vector.interleaved.size());
        for (std::size_t i = 0; i < order.size(); ++i) {
            blocks[order[i].block].octets[order[i].column] = vector.interleaved[i];
        }
        for (std::size_t i = 0; i < blocks.size(); ++i) {
            const auto parity = blocks[i].octets.begin() + 249;
            EXPECT_EQ(blocks[i].data_octets, vector.block_data_octets[i]);
            EXPECT_EQ(Octets(parity, parity + blocks[i].parity_octets()), vector.parity_sent[i]);
            EXPECT_EQ(blocks[i].syndrome(), 0);
        }
    }
}

}  // namespace
}  // namespace aeromodem::vdl2
