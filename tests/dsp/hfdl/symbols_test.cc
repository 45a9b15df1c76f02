#include "dsp/hfdl/symbols.h"

#include <gtest/gtest.h>

#include "tests/dsp/hfdl/plain_code.h"
#include "tests/dsp/notation.h"
#include "tests/dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// The receiver's half of the chain: descrambler, demapper, interleaver and trellis.
TEST(HfdlDemapper, LeadsFromEachVectorsSymbolsToItsMpdu) {
    for (const HfdlVector& vector : hfdl_vectors()) {
        const Mode& mode = find_mode(vector.bit_rate, vector.slots);
        Evidence evidence;
        for (int i = 0; i < mode.data_symbols(); ++i) {
            evidence.emplace_back(std::polar(1.0, vector.phases.at(data_position(i)) * kPi / 4));
        }
        const SoftBits heard = demap(mode, evidence, SoftBits(mode.channel_bits()));
        const std::vector<int>& order = coded_bit_order(mode);
        SoftBits coded(mode.coded_bits());
        for (std::size_t k = 0; k < heard.size(); ++k) coded[order[k]] += heard[k];

        // The code would hide a few wrong bits, so the path must agree with every one.
        const Trellis trellis(coded);
        const Octets decoded = trellis.trace_back(trellis.steps(), trellis.best_end());
        EXPECT_EQ(slice(decoded, 0, vector.mpdu.size()), vector.mpdu) << vector.bit_rate;
        Bits input = bits_in(vector.mpdu);
        input.resize(mode.user_bits());
        const Bits sent = plainly_coded(input);
        for (std::size_t k = 0; k < heard.size(); ++k) {
            ASSERT_EQ(heard[k] < 0, sent[order[k]] == 1) << vector.bit_rate << ", bit " << k;
        }
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
