#include "dsp/vdl2/reed_solomon.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "dsp/vdl2/header.h"

extern "C" {
#include <gnuradio/fec/rs.h>
}

namespace aeromodem::vdl2 {
namespace {

constexpr unsigned kFieldPolynomial = 0x187;
constexpr unsigned kFirstRoot = 120;

// GNU Radio's copy of Phil Karn's codec only reads these tables, so threads can share them.
void* codec() {
    static const std::unique_ptr<void, void (*)(void*)> tables(
        init_rs_char(8, kFieldPolynomial, kFirstRoot, 1, kBlockParityOctets), free_rs_char);
    return tables.get();
}

}  // namespace

std::size_t Block::parity_octets() const {
    if (data_octets <= 2) return 0;
    if (data_octets <= 30) return 2;
    if (data_octets <= 67) return 4;
    return kBlockParityOctets;
}

bool Block::sends(std::size_t column) const {
    return column < (column < kBlockDataOctets ? data_octets : kBlockDataOctets + parity_octets());
}

// The codec's encoder, with its shift register in one word, which is ten times as fast.
void Block::set_parity() {
    static const auto of_last_octet = [] {
        std::array<std::uint64_t, 256> table{};
        for (std::size_t value = 0; value < table.size(); ++value) {
            std::array<std::uint8_t, kBlockDataOctets> data{};
            data.back() = value;
            encode_rs_char(codec(), data.data(), reinterpret_cast<std::uint8_t*>(&table[value]));
        }
        return table;
    }();
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t parity = 0;
    for (std::size_t i = 0; i < kBlockDataOctets; ++i) {
        parity = parity >> 8 ^ of_last_octet[(parity ^ octets[i]) & 0xFF];
    }
    std::memcpy(&octets[kBlockDataOctets], &parity, kBlockParityOctets);
}

std::uint64_t Block::syndrome() const {
    Block sound = *this;
    sound.set_parity();
    std::uint64_t syndrome = 0;
    for (std::size_t i = 0; i < parity_octets(); ++i) {
        const std::size_t column = kBlockDataOctets + i;
        syndrome |= static_cast<std::uint64_t>(octets[column] ^ sound.octets[column]) << (8 * i);
    }
    return syndrome;
}

std::optional<Block> Block::corrected() const {
    if (syndrome() == 0) return *this;

    std::array<int, kBlockParityOctets> erasures{};  // the decoder writes its findings here too
    int erased = 0;
    for (std::size_t column = kBlockDataOctets + parity_octets(); column < kBlockOctets; ++column) {
        erasures[erased++] = static_cast<int>(column);
    }
    Block result = *this;
    if (decode_rs_char(codec(), result.octets.data(), erasures.data(), erased) < 0) {
        return std::nullopt;
    }
    // The decoder does not know that the fill is certain, and may overreach when given erasures.
    std::size_t changed = 0;
    for (std::size_t column = 0; column < kBlockDataOctets + parity_octets(); ++column) {
        if (result.octets[column] == octets[column]) continue;
        if (!sends(column)) return std::nullopt;
        ++changed;
    }
    if (2 * changed > parity_octets() || result.syndrome() != 0) return std::nullopt;
    return result;
}

std::vector<Block> blocks_for(std::size_t stream_bits) {
    const std::size_t octets = (stream_bits + 7) / 8;
    std::vector<Block> blocks;
    for (std::size_t first = 0; first < octets; first += kBlockDataOctets) {
        blocks.push_back({.data_octets = std::min(kBlockDataOctets, octets - first)});
    }
    return blocks;
}

std::vector<Cell> sending_order(const std::vector<Block>& blocks) {
    std::vector<Cell> cells;
    cells.reserve(blocks.size() * kBlockOctets);
    for (std::size_t column = 0; column < kBlockOctets; ++column) {
        for (std::size_t block = 0; block < blocks.size(); ++block) {
            if (blocks[block].sends(column)) cells.push_back({block, column});
        }
    }
    return cells;
}

std::size_t burst_bits(std::size_t stream_bits) {
    std::size_t bits = kHeaderBits;
    for (const Block& block : blocks_for(stream_bits)) {
        bits += 8 * (block.data_octets + block.parity_octets());
    }
    return bits;
}

}  // namespace aeromodem::vdl2
