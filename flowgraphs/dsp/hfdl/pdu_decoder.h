// From the code's trellis to a PDU.
#pragma once

#include <optional>

#include "dsp/hfdl/pdu.h"
#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

// A PDU whose header's FCS holds, cut to the length that the header gives.
struct Pdu {
    Octets octets;
    int bad_lpdus;
};

std::optional<Pdu> likeliest_pdu(const Trellis& trellis);

// The same, with the next likeliest readings tried for each part whose FCS fails.
std::optional<Pdu> mended_pdu(const Trellis& trellis);

}  // namespace aeromodem::hfdl
