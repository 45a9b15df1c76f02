// The decoders that use each symbol's second choice, on the vectors' symbols.
#include <gtest/gtest.h>

#include <random>

#include "dsp/octets.h"
#include "dsp/vdl2/header.h"
#include "dsp/vdl2/header_search.h"
#include "dsp/vdl2/parity_solver.h"
#include "tests/dsp/notation.h"
#include "tests/dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

// What a demodulator makes of a strong burst: every symbol right, by a wide margin.
std::vector<Decision> sure_decisions(const Vdl2Vector& vector) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> margin(0.2, 0.29);
    std::vector<Decision> decisions;
    int phase = 0;
    for (std::size_t n = 0; n < vector.phase_steps.size(); ++n) {
        phase = (phase + vector.phase_steps[n]) % 8;
        const int neighbour = (phase + (random() % 2 ? 1 : 7)) % 8;
        if (n >= 5 + 16) decisions.push_back({phase, neighbour, margin(random)});
    }
    return decisions;
}

void make_narrowly_wrong(Decision& decision) {
    decision = {decision.second_phase, decision.phase, 0.01};
}

Octets octets_after_header(const std::vector<Decision>& decisions, std::size_t count) {
    return pack(slice(bits_of(decisions), 25, 8 * count));
}

TEST(Decisions, SpellEachVectorsHeaderAndOctets) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        SCOPED_TRACE(vector.name);
        const std::vector<Decision> decisions = sure_decisions(vector);
        EXPECT_EQ(slice(bits_of(decisions), 0, 25), vector.header);
        EXPECT_EQ(octets_after_header(decisions, vector.interleaved.size()), vector.interleaved);
    }
}

TEST(HeaderSearch, OffersTheTrueLengthFirstAfterOneWrongSymbol) {
    for (const Vdl2Vector& vector : vdl2_vectors()) {
        for (int symbol = 0; symbol < 8; ++symbol) {
            SCOPED_TRACE(vector.name + ", symbol " + std::to_string(symbol));
            std::vector<Decision> decisions = sure_decisions(vector);
            make_narrowly_wrong(decisions[symbol]);
            ASSERT_FALSE(read_header(bits_of(decisions)));
            ASSERT_EQ(other_lengths(decisions).at(0), vector.length_bits);
        }
    }
}

TEST(ParitySolver, MendsMoreOctetsThanReedSolomonReaches) {
    const auto vector = std::ranges::find(vdl2_vectors(), "D249", &Vdl2Vector::name);
    ASSERT_NE(vector, vdl2_vectors().end());
    std::vector<Decision> decisions = sure_decisions(*vector);
    for (const int symbol : {20, 131, 242, 353, 464, 575}) make_narrowly_wrong(decisions[symbol]);
    const auto octets_of = [](const Block& block) {
        return Octets(block.octets.begin(), block.octets.end());
    };
    Block heard;
    std::ranges::copy(octets_after_header(decisions, 255), heard.octets.begin());
    ASSERT_NE(octets_of(heard.corrected().value_or(heard)), vector->interleaved);

    const std::optional<Block> mended = solve_from_parity({heard}, decisions).at(0);
    ASSERT_TRUE(mended);
    EXPECT_EQ(octets_of(*mended), vector->interleaved);
}

}  // namespace
}  // namespace aeromodem::vdl2
