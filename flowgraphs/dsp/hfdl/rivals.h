// A guard on the second chances, each of which is one more chance for a 16-bit FCS to hold by luck.
//
// When it does, the reading that was really sent is still there, and its FCS holds too. So a second
// such reading among the next few thousand means that neither can be trusted.
#pragma once

#include <algorithm>

#include "dsp/hfdl/pdu.h"
#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

// A path that differs from `best` within a part has nearly always rejoined it by this step.
inline int last_step_near(const Trellis& trellis, const Octets& best, Part part) {
    return std::min({8 * (part.end + 3), 8 * static_cast<int>(best.size()), trellis.steps()});
}

// `best` is a trace-back, and `reading` is less likely than it by `cost`, a log-likelihood ratio.
bool has_rival(const Trellis& trellis, const Octets& best, Part part, const Octets& reading,
               float cost);

}  // namespace aeromodem::hfdl
