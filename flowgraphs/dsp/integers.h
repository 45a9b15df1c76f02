// From the integers that files and receivers hold to floats.
#pragma once

#include <cstdint>
#include <span>

namespace aeromodem {

// Writes (value − zero) · scale for each value.
void to_floats(std::span<const std::int16_t> values, float zero, float scale, float* out);
void to_floats(std::span<const std::uint8_t> values, float zero, float scale, float* out);

}  // namespace aeromodem
