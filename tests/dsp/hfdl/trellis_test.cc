#include "dsp/hfdl/trellis.h"

#include <gtest/gtest.h>

#include <numeric>

#include "dsp/hfdl/list_decoder.h"
#include "dsp/hfdl/turbo.h"
#include "tests/dsp/draws.h"
#include "tests/dsp/hfdl/plain_code.h"
#include "tests/dsp/notation.h"

namespace aeromodem::hfdl {
namespace {

std::vector<Path> ending_in(int state, std::vector<Path> paths) {
    std::erase_if(paths, [&](const Path& path) { return path.end_state() != state; });
    return paths;
}

// The textbook algorithm, which keeps each state's whole best path.
std::vector<std::optional<Path>> plain_viterbi(const SoftBits& soft) {
    std::vector<std::optional<Path>> best{Path({}, soft)};
    for (std::size_t step = 0; step < soft.size() / 2; ++step) {
        std::vector<std::optional<Path>> next(64);
        for (const auto& before : best) {
            for (int bit = 0; bit < 2 && before; ++bit) {
                Bits input = before->input;
                input.push_back(bit);
                const Path path(input, soft);
                auto& kept = next[path.end_state()];
                if (!kept || path.log_likelihood > kept->log_likelihood) kept = path;
            }
        }
        best = next;
    }
    return best;
}

TEST(Trellis, FindsTheLikeliestOfAllPathsIntoEveryState) {
    std::mt19937 random(1);
    for (const int steps : {7, 8, 10, 11}) {
        const SoftBits soft = random_normals(random, 2 * steps);
        const std::vector<Path> paths = all_paths(soft);
        const Trellis trellis(soft);
        ASSERT_EQ(trellis.best_end(), paths[0].end_state());
        const Trellis::Metrics& metrics = trellis.metrics(steps);
        for (int state = 0; state < 64; ++state) {
            const Path& best = *std::ranges::find(paths, state, &Path::end_state);
            ASSERT_EQ(trellis.trace_back(steps, state), best.octets()) << steps << ", " << state;
            ASSERT_EQ(state_at(best.octets(), steps), state);
            ASSERT_NEAR(metrics[state] - metrics[trellis.best_end()],
                        best.log_likelihood - paths[0].log_likelihood, 1e-4);
        }
    }
}

TEST(Trellis, ASurvivorsMarginIsItsLeadOverTheBestPathOnTheOtherBranch) {
    std::mt19937 random(2);
    const SoftBits soft = random_normals(random, 2 * 9);
    const std::vector<Path> paths = all_paths(soft);
    const Trellis trellis(soft);
    const auto from = [](const Path& path) { return path.end_state() / 2 + 32 * path.input[2]; };
    for (int state = 0; state < 64; ++state) {
        const std::vector<Path> into = ending_in(state, paths);
        const Path& loser = *std::ranges::find(into, from(into[0]) ^ 32, from);
        EXPECT_EQ(trellis.survivor(9, state).from, from(into[0]));
        EXPECT_NEAR(trellis.survivor(9, state).margin,
                    into[0].log_likelihood - loser.log_likelihood, 1e-4);
    }
}

// Choices are stored, and metrics levelled, 32 steps at a time.
TEST(Trellis, AgreesWithAPlainViterbiDecoderOnEitherSideOfAWord) {
    std::mt19937 random(3);
    for (const int steps : {31, 32, 33, 64, 75}) {
        const SoftBits soft = random_normals(random, 2 * steps);
        const auto best = plain_viterbi(soft);
        const Trellis trellis(soft);
        const Trellis::Metrics& metrics = trellis.metrics(steps);
        for (int state = 0; state < 64; ++state) {
            ASSERT_EQ(trellis.trace_back(steps, state), best[state]->octets()) << steps;
            ASSERT_LE(best[state]->log_likelihood, best[trellis.best_end()]->log_likelihood);
            ASSERT_NEAR(metrics[state] - metrics[0],
                        best[state]->log_likelihood - best[0]->log_likelihood, 1e-3);
        }
    }
}

// Such soft bits are decoded by inverting the code, and the trellis is run only if it is needed.
TEST(Trellis, AgreesWithAPlainViterbiDecoderOnBitsWithNoError) {
    std::mt19937 random(7);
    for (const int steps : {12, 37, 64}) {
        const Bits coded = plainly_coded(slice(bits_in(random_octets(random, 8)), 0, steps));
        SoftBits soft = random_normals(random, 2 * steps);
        for (std::size_t i = 0; i < soft.size(); ++i)
            soft[i] = std::abs(soft[i]) * (0.5 - coded[i]);
        const auto best = plain_viterbi(soft);
        const Trellis trellis(soft);
        ASSERT_EQ(best[trellis.best_end()]->coded, coded);
        for (int state = 0; state < 64; ++state) {
            ASSERT_EQ(trellis.trace_back(steps, state), best[state]->octets()) << steps;
        }
        const auto earlier = plain_viterbi(SoftBits(soft.begin(), soft.end() - 2 * 3));
        for (int state = 0; state < 64; ++state) {
            ASSERT_EQ(trellis.trace_back(steps - 3, state), earlier[state]->octets()) << steps;
        }
    }
}

// A free distance of 10 promises that. The bits are close together, where they do the most harm.
TEST(Trellis, CorrectsFourWrongBitsAnywhereInTheLongestBurst) {
    std::mt19937 random(4);
    Octets sent = random_octets(random, 945);
    sent.back() = 0;
    SoftBits clean;
    for (const int bit : plainly_coded(bits_in(sent))) clean.push_back(bit ? -1 : 1);
    std::vector<int> offsets(14);
    std::iota(offsets.begin(), offsets.end(), 0);
    constexpr int kTrials = 100;
    for (int trial = 0; trial <= kTrials; ++trial) {
        SoftBits soft = clean;
        std::ranges::shuffle(offsets, random);
        const int first = trial * (soft.size() - offsets.size()) / kTrials;
        for (int i = 0; i < 4; ++i) soft[first + offsets[i]] *= -1;
        ASSERT_EQ(Trellis(soft).trace_back(8 * 945, 0), sent) << first;
    }
}

TEST(SoftDecoder, GivesEachBitTheLeadOfItsBestPathWithAZeroOverThatWithAOne) {
    std::mt19937 random(5);
    for (const int steps : {7, 10, 12}) {
        const SoftBits soft = random_normals(random, 2 * steps);
        const std::vector<Path> paths = all_paths(soft);
        const SoftBits decoded = decode_softly(Trellis(soft));
        ASSERT_EQ(decoded.size(), soft.size());
        for (std::size_t i = 0; i < soft.size(); ++i) {
            const auto best_with = [&](int bit) {
                const auto coded_bit = [&](const Path& path) { return path.coded[i]; };
                return std::ranges::find(paths, bit, coded_bit)->log_likelihood;
            };
            ASSERT_NEAR(decoded[i], best_with(0) - best_with(1), 1e-4) << steps << ", " << i;
        }
    }
}

TEST(ListDecoder, OffersTheNextLikeliestPathsInOrder) {
    std::mt19937 random(6);
    for (int trial = 0; trial < 4; ++trial) {
        const SoftBits soft = random_normals(random, 2 * 12);
        const std::vector<Path> paths = ending_in(0, all_paths(soft));
        std::vector<Octets> offers;
        const auto refuse = [&](const Octets& offer) {
            offers.push_back(offer);
            return false;
        };
        EXPECT_FALSE(next_likeliest(Trellis(soft), paths[0].octets(), {0, 1}, refuse));
        ASSERT_GE(offers.size(), 2);
        ASSERT_LE(offers.size(), 16);  // each is a chance for an FCS to hold by luck
        for (std::size_t i = 0; i < offers.size(); ++i) {
            ASSERT_EQ(offers[i], paths[i + 1].octets()) << trial << ", offer " << i;
        }
    }
}

}  // namespace
}  // namespace aeromodem::hfdl
