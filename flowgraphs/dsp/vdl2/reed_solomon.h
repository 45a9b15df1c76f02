// The RS(255,249) blocks of a burst, and the interleaver that orders their octets on air.
#pragma once

#include <array>

#include "dsp/types.h"

namespace aeromodem::vdl2 {

inline constexpr std::size_t kBlockDataOctets = 249;
inline constexpr std::size_t kBlockParityOctets = 6;
inline constexpr std::size_t kBlockOctets = kBlockDataOctets + kBlockParityOctets;

// A short last block has zeros after its data, and sends only the first of its parity octets.
struct Block {
    std::array<std::uint8_t, kBlockOctets> octets{};
    std::size_t data_octets = kBlockDataOctets;

    std::size_t parity_octets() const;
    bool sends(std::size_t column) const;

    void set_parity();
    // The parity sent XOR the parity of the data, first octet lowest. Zero for a sound block.
    std::uint64_t syndrome() const;
    // The nearest sound block, if the code reaches one.
    std::optional<Block> corrected() const;
};

// The blocks that a stream of this length needs, filled with zeros.
std::vector<Block> blocks_for(std::size_t stream_bits);

struct Cell {
    std::uint16_t block;
    std::uint16_t column;
};

// Where each octet on air belongs: column by column, skipping what is not sent. Only the
// last block may be short.
std::vector<Cell> sending_order(const std::vector<Block>& blocks);

// The bits that follow the sync word, header included, when the stream has this length.
std::size_t burst_bits(std::size_t stream_bits);

}  // namespace aeromodem::vdl2
