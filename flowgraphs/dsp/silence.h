#pragma once

#include <span>

#include "dsp/types.h"

namespace aeromodem {

// Zeroes each sample whose I or Q is not a number, or is as large as `limit`.
void silence_from(float limit, std::span<Sample> samples);

}  // namespace aeromodem
