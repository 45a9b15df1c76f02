// From a PDU to the symbols of its burst.
#pragma once

#include "dsp/hfdl/format.h"

namespace aeromodem::hfdl {

// The coded bits of the first `user_bits` input bits. Zeros follow the octets: the flush and the
// fill.
Bits convolve(Octets octets, int user_bits);

// Throws std::invalid_argument if the PDU is too long for the mode. Its content is not checked.
void check_fits(const Octets& pdu, const Mode& mode);

// Throws the same.
std::vector<Phase> encode_burst(const Octets& pdu, const Mode& mode);

}  // namespace aeromodem::hfdl
