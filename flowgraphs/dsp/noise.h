#pragma once

#include <random>
#include <span>

#include "dsp/types.h"

namespace aeromodem {

// Adds white, circular Gaussian noise, whose tail reaches 22 times this mean power.
void add_noise(double power, std::mt19937_64& seeds, std::span<Sample> samples);

}  // namespace aeromodem
