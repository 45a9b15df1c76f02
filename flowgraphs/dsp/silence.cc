#include "dsp/silence.h"

#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem {

AEROMODEM_VECTORISED void silence_from(float limit, std::span<Sample> samples) {
    auto* parts = reinterpret_cast<float*>(samples.data());
    for (std::size_t n = 0; n < 2 * samples.size(); n += 2) {
        const bool usable = (std::abs(parts[n]) < limit) & (std::abs(parts[n + 1]) < limit);
        parts[n] = usable ? parts[n] : 0;
        parts[n + 1] = usable ? parts[n + 1] : 0;
    }
}

}  // namespace aeromodem
