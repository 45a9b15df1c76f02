// A second chance for the header. One wrong symbol makes two wrong bits, which its code can't mend.
#pragma once

#include "dsp/vdl2/decisions.h"

namespace aeromodem::vdl2 {

// The likeliest stream lengths other than the one that the decisions spell, best first.
std::vector<std::size_t> other_lengths(std::span<const Decision> decisions);

}  // namespace aeromodem::vdl2
