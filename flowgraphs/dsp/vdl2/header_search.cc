#include "dsp/vdl2/header_search.h"

#include <algorithm>
#include <bit>

#include "dsp/vdl2/header.h"

namespace aeromodem::vdl2 {
namespace {

constexpr std::size_t kHeaderSymbols = symbols_for(kHeaderBits);
constexpr int kMostMovedSymbols = 3;
constexpr std::size_t kMostLengths = 2;
// A lone wrong bit, which is what the header code is made for, is ranked like moving one symbol
// that was received without noise.
constexpr float kCostOfLoneBit = 1 - kDiagonal;

}  // namespace

std::vector<std::size_t> other_lengths(std::span<const Decision> decisions) {
    const auto header = decisions.first(kHeaderSymbols);
    std::vector<std::pair<float, std::size_t>> by_cost;

    for (unsigned moves = 1; moves < 1u << kHeaderSymbols; ++moves) {
        if (std::popcount(moves) > kMostMovedSymbols) continue;
        std::vector<Decision> moved(header.begin(), header.end());
        float cost = 0;
        for (std::size_t i = 0; i < kHeaderSymbols; ++i) {
            if (!(moves >> i & 1)) continue;
            moved[i].phase = moved[i].second_phase;
            cost += moved[i].margin;
        }
        if (const auto length = read_header(bits_of(moved))) by_cost.emplace_back(cost, *length);
    }
    Bits bits = bits_of(header);
    for (auto& bit : std::span(bits).first(kHeaderBits)) {
        bit ^= 1;
        if (const auto length = read_header(bits)) by_cost.emplace_back(kCostOfLoneBit, *length);
        bit ^= 1;
    }

    std::ranges::sort(by_cost);
    std::vector<std::size_t> lengths;
    for (const auto& [cost, length] : by_cost) {
        if (length == read_header(bits) || std::ranges::count(lengths, length)) continue;
        if (lengths.size() < kMostLengths) lengths.push_back(length);
    }
    return lengths;
}

}  // namespace aeromodem::vdl2
