// Second chance: the next likeliest paths through the trellis, tried against an FCS.
#pragma once

#include <functional>
#include <optional>

#include "dsp/hfdl/pdu.h"
#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

// Offers `accept` the likeliest readings that differ from `best` within `part`, and gives the first
// that it takes, unless that has a rival. `best` is a trace-back, with its flush octet.
//
// Each offer is one more chance for a 16-bit FCS to hold by luck. So there are few, and none for a
// reading that is itself improbable, as all are when a part is beyond repair.
std::optional<Octets> next_likeliest(const Trellis& trellis, const Octets& best, Part part,
                                     const std::function<bool(const Octets&)>& accept);

}  // namespace aeromodem::hfdl
