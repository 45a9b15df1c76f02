#include "dsp/vdl2/transmitter.h"

#include <gtest/gtest.h>

#include "tests/dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

TEST(Vdl2Transmitter, SendsEachVectorsSymbols) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        const Samples symbols = burst_symbols(vector.frames);
        ASSERT_EQ(symbols.size(), vector.phase_steps.size()) << vector.name;
        for (std::size_t n = 1; n < symbols.size(); ++n) {
            const Sample step(std::polar(1.0, vector.phase_steps[n] * kPi / 4));
            ASSERT_LT(std::abs(symbols[n] * std::conj(symbols[n - 1]) - step), 1e-6)
                << vector.name << ", symbol " << n;
        }
    }
}

}  // namespace
}  // namespace aeromodem::vdl2
