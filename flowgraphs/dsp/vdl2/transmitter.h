#pragma once

#include "dsp/types.h"

namespace aeromodem::vdl2 {

// Every symbol of the burst that carries these frames, from the ramp on. The frames are sent as
// they are, so a test can send a wrong FCS. Throws std::invalid_argument if they don't fit.
Samples burst_symbols(const std::vector<Octets>& frames);

// How many those are. Throws the same.
std::size_t burst_symbol_count(const std::vector<Octets>& frames);

}  // namespace aeromodem::vdl2
