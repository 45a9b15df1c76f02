// Where an HFDL PDU ends, and which of its parts each FCS covers.
#pragma once

#include "dsp/types.h"

namespace aeromodem::hfdl {

// Octets that end with their own FCS: a squitter, an MPDU's header, or an LPDU.
struct Part {
    int begin;
    int end;
};

// The header and then each LPDU, as the header claims them, whether or not its FCS holds. Empty if
// the header itself runs past the octets. The LPDUs may do so.
std::vector<Part> claimed_parts(const Octets& octets);

bool fcs_holds(const Octets& octets, Part part);

}  // namespace aeromodem::hfdl
