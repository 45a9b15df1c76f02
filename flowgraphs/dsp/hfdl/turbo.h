// Second chance: what the code says of each bit, to be fed back to the equaliser.
#pragma once

#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

// Each coded bit's soft value given the whole burst (max-log BCJR), its own input included.
SoftBits decode_softly(const Trellis& trellis);

}  // namespace aeromodem::hfdl
