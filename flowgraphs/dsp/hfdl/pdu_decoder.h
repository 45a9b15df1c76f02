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

enum class Attempt {
    kFirst,  // takes the likeliest reading of each part, if its FCS holds
    kAgain,  // and only if an LPDU's has no rival
    kLast,   // also tries the next likeliest readings
};

std::optional<Pdu> read_pdu(const Trellis& trellis, Attempt attempt);

}  // namespace aeromodem::hfdl
