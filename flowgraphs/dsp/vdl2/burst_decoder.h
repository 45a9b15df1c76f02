// From the decisions on a burst's symbols to its frames.
#pragma once

#include "dsp/vdl2/demodulator.h"

namespace aeromodem::vdl2 {

struct DecodedBurst {
    std::vector<Octets> frames;
    int corrected_octets;
    bool complete;  // its frames leave no bit unexplained
};

// Gives the frames whose FCS holds and whose blocks all pass the RS check. The FCS alone would
// let one damaged frame in 30,000 through.
DecodedBurst decode_burst(const Demodulated& signal, std::size_t stream_bits);

}  // namespace aeromodem::vdl2
