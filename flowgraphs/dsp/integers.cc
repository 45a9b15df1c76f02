#include "dsp/integers.h"

#include "dsp/vectors.h"

namespace aeromodem {

AEROMODEM_WIDE void to_floats(std::span<const std::int16_t> values, float zero, float scale,
                              float* out) {
    for (const std::int16_t value : values) *out++ = (value - zero) * scale;
}

AEROMODEM_VECTORISED void to_floats(std::span<const std::uint8_t> values, float zero, float scale,
                                    float* out) {
    for (const std::uint8_t value : values) *out++ = (value - zero) * scale;
}

}  // namespace aeromodem
