#include "dsp/vdl2/parity_solver.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "dsp/vdl2/header.h"

namespace aeromodem::vdl2 {
namespace {

// Parity bits that solve for no symbol check the solution. With 48 bits, 30 symbols are solved
// for and 90 more are tried one at a time, so a hopeless block gets a solution once in 3,000.
constexpr std::size_t kSolvedPerParityOctet = 5;
constexpr std::size_t kTriedPerSolved = 3;

// What moving one symbol does to one block. Bits count from the block's first octet.
struct Move {
    std::size_t symbol;
    float cost;
    std::array<std::size_t, 2> bits;
    std::size_t bit_count;
};

std::vector<std::vector<Move>> moves_by_block(const std::vector<Block>& blocks,
                                              std::span<const Decision> decisions) {
    const std::vector<Cell> cells = sending_order(blocks);
    std::vector<std::vector<Move>> moves(blocks.size());
    const auto note = [&](std::size_t symbol, std::size_t step, unsigned flipped) {
        // Neighbouring steps differ in exactly one bit of their triplets.
        const std::size_t bit = kBitsPerSymbol * (step + 1) - 1 - std::countr_zero(flipped);
        if (bit < kHeaderBits || bit >= kHeaderBits + 8 * cells.size()) return;
        const Cell cell = cells[(bit - kHeaderBits) / 8];
        auto& list = moves[cell.block];
        if (list.empty() || list.back().symbol != symbol) {
            list.push_back({symbol, decisions[symbol].margin, {}, 0});
        }
        list.back().bits[list.back().bit_count++] = 8 * cell.column + (bit - kHeaderBits) % 8;
    };
    for (std::size_t i = 0; i < decisions.size(); ++i) {
        const int first = decisions[i].phase, second = decisions[i].second_phase;
        const int before = phase_before(decisions, i);
        note(i, i, triplet_between(before, first) ^ triplet_between(before, second));
        if (i + 1 == decisions.size()) break;
        const int after = decisions[i + 1].phase;
        note(i, i + 1, triplet_between(first, after) ^ triplet_between(second, after));
    }
    return moves;
}

void apply(const Move& move, Block& block) {
    for (const std::size_t bit : std::span(move.bits).first(move.bit_count)) {
        block.octets[bit / 8] ^= 1 << (bit % 8);
    }
}

std::uint64_t syndrome_change(const Move& move, const Block& block) {
    static const std::vector<std::uint64_t> of_bit = [] {
        std::vector<std::uint64_t> table;
        for (std::size_t bit = 0; bit < 8 * kBlockOctets; ++bit) {
            Block lone;
            lone.octets[bit / 8] = 1 << (bit % 8);
            table.push_back(lone.syndrome());
        }
        return table;
    }();
    std::uint64_t change = 0;
    for (const std::size_t bit : std::span(move.bits).first(move.bit_count)) change ^= of_bit[bit];
    return change & ((std::uint64_t{1} << 8 * block.parity_octets()) - 1);
}

// Gaussian elimination over GF(2). A set of moves is a mask of their indices.
class Equations {
public:
    void add_move(std::size_t index, std::uint64_t change) {
        const Row row = reduce({change, std::uint64_t{1} << index});
        if (row.change != 0) rows_.push_back(row);
    }

    std::optional<std::uint64_t> moves_that_give(std::uint64_t change) const {
        const Row rest = reduce({change, 0});
        return rest.change == 0 ? std::optional(rest.moves) : std::nullopt;
    }

private:
    struct Row {
        std::uint64_t change;
        std::uint64_t moves;
    };

    Row reduce(Row row) const {
        for (const Row& pivot : rows_) {
            if (row.change & std::bit_floor(pivot.change)) {
                row = {row.change ^ pivot.change, row.moves ^ pivot.moves};
            }
        }
        return row;
    }

    std::vector<Row> rows_;
};

std::optional<Block> solve(const Block& block, std::vector<Move>& moves) {
    const std::uint64_t syndrome = block.syndrome();
    if (syndrome == 0) return block;

    const std::size_t solved =
        std::min(kSolvedPerParityOctet * block.parity_octets(), moves.size());
    const std::size_t ranked = std::min(solved * (1 + kTriedPerSolved), moves.size());
    std::ranges::partial_sort(moves, moves.begin() + ranked, {}, &Move::cost);
    Equations equations;
    for (std::size_t i = 0; i < solved; ++i)
        equations.add_move(i, syndrome_change(moves[i], block));

    std::optional<Block> best;
    float least_cost = std::numeric_limits<float>::infinity();
    const auto try_with = [&](const Move& extra) {
        const auto chosen = equations.moves_that_give(syndrome ^ syndrome_change(extra, block));
        if (!chosen) return;
        Block mended = block;
        apply(extra, mended);
        float cost = extra.cost;
        for (std::size_t i = 0; i < solved; ++i) {
            if (!(*chosen >> i & 1)) continue;
            apply(moves[i], mended);
            cost += moves[i].cost;
        }
        if (cost < least_cost) best = mended;
        least_cost = std::min(cost, least_cost);
    };
    try_with(Move{});
    for (std::size_t i = solved; i < ranked; ++i) try_with(moves[i]);
    return best;
}

}  // namespace

std::vector<std::optional<Block>> solve_from_parity(const std::vector<Block>& received,
                                                    std::span<const Decision> decisions) {
    auto moves = moves_by_block(received, decisions);
    std::vector<std::optional<Block>> blocks;
    for (std::size_t i = 0; i < received.size(); ++i)
        blocks.push_back(solve(received[i], moves[i]));
    return blocks;
}

}  // namespace aeromodem::vdl2
