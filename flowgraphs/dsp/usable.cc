#include "dsp/usable.h"

#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem {

AEROMODEM_VECTORISED void append_usable(Samples& to, std::span<const Sample> samples, float limit) {
    to.resize(to.size() + samples.size());
    Sample* out = to.data() + to.size() - samples.size();
    std::size_t n = 0;
    for (; n + kLanes / 2 <= samples.size(); n += kLanes / 2) {
        const Floats four = load(&samples[n]);
        const auto usable = (four < limit) & (four > -limit);
        const auto fellow = __builtin_shufflevector(usable, usable, 1, 0, 3, 2, 5, 4, 7, 6);
        store(out + n, Floats(Words(four) & Words(usable & fellow)));
    }
    for (; n < samples.size(); ++n) {
        if (std::abs(samples[n].real()) < limit && std::abs(samples[n].imag()) < limit) {
            out[n] = samples[n];
        }
    }
}

}  // namespace aeromodem
