#include "dsp/vdl2/reed_solomon.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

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

std::size_t parity_for(std::size_t data_octets) {
    if (data_octets <= 2) return 0;
    if (data_octets <= 30) return 2;
    if (data_octets <= 67) return 4;
    return kBlockParityOctets;
}

}  // namespace

std::size_t Block::parity_octets() const { return parity_for(data_octets); }

bool Block::sends(std::size_t column) const {
    return column < (column < kBlockDataOctets ? data_octets : kBlockDataOctets + parity_octets());
}

// The codec's encoder, with its shift register in one word, and taking a word of octets a step.
void Block::set_parity() {
    constexpr std::size_t kStep = sizeof(std::uint64_t);
    static_assert(kBlockDataOctets % kStep == 1 && std::endian::native == std::endian::little);
    // The parity of a block of zeros but for one of its last octets.
    static const auto of_octet = [] {
        std::array<std::array<std::uint64_t, 256>, kStep> tables{};
        auto& of_last = tables.back();
        for (std::size_t value = 0; value < of_last.size(); ++value) {
            std::array<std::uint8_t, kBlockDataOctets> data{};
            data.back() = value;
            encode_rs_char(codec(), data.data(), reinterpret_cast<std::uint8_t*>(&of_last[value]));
        }
        for (std::size_t i = kStep - 1; i-- > 0;) {
            std::ranges::transform(tables[i + 1], tables[i].begin(), [&](std::uint64_t parity) {
                return parity >> 8 ^ of_last[parity & 0xFF];
            });
        }
        return tables;
    }();
    std::uint64_t parity = of_octet.back()[octets[0]];
    for (std::size_t first = 1; first < kBlockDataOctets; first += kStep) {
        std::uint64_t word;
        std::memcpy(&word, &octets[first], kStep);
        word ^= std::exchange(parity, 0);
        for (std::size_t i = 0; i < kStep; ++i) parity ^= of_octet[i][word >> 8 * i & 0xFF];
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
    std::vector<Block> blocks((octets + kBlockDataOctets - 1) / kBlockDataOctets);
    if (!blocks.empty()) blocks.back().data_octets = (octets - 1) % kBlockDataOctets + 1;
    return blocks;
}

std::vector<Cell> sending_order(const std::vector<Block>& blocks) {
    if (blocks.empty()) return {};
    const Block& last = blocks.back();
    const std::uint16_t full = blocks.size() - 1;
    std::vector<Cell> cells(full * kBlockOctets + last.data_octets + last.parity_octets());
    Cell* next = cells.data();
    const auto send = [&](std::uint16_t column, std::size_t end, std::uint16_t rows) {
        for (std::uint16_t block = 0; block < rows; ++block) {
            for (std::size_t i = 0; i < end - column; ++i) {
                next[i * rows + block] = {block, static_cast<std::uint16_t>(column + i)};
            }
        }
        next += (end - column) * rows;
    };
    send(0, last.data_octets, full + 1);
    send(last.data_octets, kBlockDataOctets, full);
    send(kBlockDataOctets, kBlockDataOctets + last.parity_octets(), full + 1);
    send(kBlockDataOctets + last.parity_octets(), kBlockOctets, full);
    return cells;
}

std::size_t burst_bits(std::size_t stream_bits) {
    const std::size_t octets = (stream_bits + 7) / 8;
    const std::size_t parity_octets =
        octets / kBlockDataOctets * kBlockParityOctets + parity_for(octets % kBlockDataOctets);
    return kHeaderBits + 8 * (octets + parity_octets);
}

}  // namespace aeromodem::vdl2
