// The bursts of fixtures/vectors, each of which dumpvdl2 or dumphfdl decoded exactly.
#pragma once

#include <string>

#include "dsp/types.h"

namespace aeromodem {

struct Vdl2Vector {
    std::string name;
    std::vector<Octets> frames;
    std::size_t length_bits;
    Bits header;
    std::vector<std::size_t> block_data_octets;
    std::vector<Octets> parity_sent;  // of each block
    Octets interleaved;
    std::vector<int> phase_steps;
};

struct HfdlVector {
    int bit_rate;
    int slots;
    Octets mpdu;
    std::vector<std::uint8_t> phases;
};

// These throw if a file is missing or has no vectors, so that no loop over them passes idly.
const std::vector<Vdl2Vector>& vdl2_vectors();
const std::vector<HfdlVector>& hfdl_vectors();

}  // namespace aeromodem
