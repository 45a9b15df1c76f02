#pragma once

#include <span>

#include "dsp/types.h"

namespace aeromodem {

// Appends the samples, with zero for each whose I or Q is not a number or is as large as `limit`.
void append_usable(Samples& to, std::span<const Sample> samples, float limit);

}  // namespace aeromodem
