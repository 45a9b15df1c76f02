#include "dsp/vdl2/parity_solver.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "dsp/vdl2/header.h"

namespace aeromodem::vdl2 {
namespace {

// Parity bits that solve for no move check the solution. With 48 bits, 30 moves are solved for
// and 90 more are tried, alone and in pairs.
constexpr std::size_t kSolvedPerParityOctet = 5;
constexpr std::size_t kTriedPerSolved = 3;
constexpr std::size_t kMovesLimitPerParityOctet = 2;

// What moving a symbol does to one block. Two neighbours that move together are a move of their
// own, since the step between them does not change by the sum of what each would do alone.
struct Move {
    float cost;
    std::array<std::uint16_t, 4> bits;  // counted from the block's first octet
    std::size_t bit_count;
};

class MovesByBlock {
public:
    MovesByBlock(const std::vector<Block>& blocks, std::span<const Decision> decisions)
        : cells_(sending_order(blocks)), decisions_(decisions), moves_(blocks.size()) {
        for (std::size_t symbol = 0; symbol < decisions.size(); ++symbol) {
            add(symbol, symbol + 1);
            if (symbol + 1 < decisions.size()) add(symbol, symbol + 2);
        }
    }

    std::vector<Move>& operator[](std::size_t block) { return moves_[block]; }

private:
    void add(std::size_t first, std::size_t end) {
        float cost = 0;
        for (std::size_t i = first; i < end; ++i) cost += decisions_[i].margin;
        last_block_.reset();
        int before = phase_before(decisions_, first);
        for (std::size_t i = first; i <= end && i < decisions_.size(); ++i) {
            const int phase = i < end ? decisions_[i].second_phase : decisions_[i].phase;
            const int flipped = triplet_between(phase_before(decisions_, i), decisions_[i].phase) ^
                                triplet_between(std::exchange(before, phase), phase);
            for (int bit = 0; bit < kBitsPerSymbol; ++bit) {
                if (flipped >> (kBitsPerSymbol - 1 - bit) & 1) flip(kBitsPerSymbol * i + bit, cost);
            }
        }
    }

    // A move whose bits fall in two blocks is a move in each.
    void flip(std::size_t bit, float cost) {
        if (bit < kHeaderBits || bit >= kHeaderBits + 8 * cells_.size()) return;
        const Cell cell = cells_[(bit - kHeaderBits) / 8];
        if (std::exchange(last_block_, cell.block) != cell.block) {
            moves_[cell.block].push_back({cost, {}, 0});
        }
        Move& move = moves_[cell.block].back();
        move.bits[move.bit_count++] = 8 * cell.column + (bit - kHeaderBits) % 8;
    }

    std::vector<Cell> cells_;
    std::span<const Decision> decisions_;
    std::vector<std::vector<Move>> moves_;
    std::optional<std::size_t> last_block_;  // that the move being added has touched
};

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

float cost_of(const std::vector<Move>& moves) {
    float cost = 0;
    for (const Move& move : moves) cost += move.cost;
    return cost;
}

// A chance solution takes half of the moves solved for, which true ones seldom need. This leaves a
// hopeless block one chance in 10 with 2 parity octets, in 100 with 4, and in 3,000 with 6.
bool is_plausible(const std::vector<Move>& moves, const Block& block) {
    const auto made = std::ranges::count_if(moves, &Move::bit_count);
    return static_cast<std::size_t>(made) < kMovesLimitPerParityOctet * block.parity_octets();
}

// Gaussian elimination over GF(2).
class Equations {
public:
    struct Row {
        std::uint64_t change;  // to the syndrome
        std::uint64_t moves;   // a mask of their indices

        Row operator^(const Row& other) const {
            return {change ^ other.change, moves ^ other.moves};
        }
    };

    void add_move(std::size_t index, std::uint64_t change) {
        const Row row = reduce({change, std::uint64_t{1} << index});
        if (row.change != 0) rows_.push_back(row);
    }

    // Cancels as much of the change as the moves added can.
    Row reduce(Row row) const {
        for (const Row& pivot : rows_) {
            if (row.change & std::bit_floor(pivot.change)) row = row ^ pivot;
        }
        return row;
    }

private:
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

    // With two moves that do nothing, the pairs take in every single move, and no move at all.
    std::vector<Move> tried(2);
    tried.insert(tried.end(), moves.begin() + solved, moves.begin() + ranked);
    std::vector<Equations::Row> rests;
    for (const Move& move : tried)
        rests.push_back(equations.reduce({syndrome_change(move, block), 0}));

    const Equations::Row target = equations.reduce({syndrome, 0});
    std::vector<Move> best;
    for (std::size_t a = 0; a < tried.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const Equations::Row rest = target ^ rests[a] ^ rests[b];
            if (rest.change != 0) continue;
            std::vector<Move> chosen{tried[a], tried[b]};
            for (std::size_t i = 0; i < solved; ++i) {
                if (rest.moves >> i & 1) chosen.push_back(moves[i]);
            }
            if (best.empty() || cost_of(chosen) < cost_of(best)) best = std::move(chosen);
        }
    }
    if (best.empty() || !is_plausible(best, block)) return std::nullopt;
    Block mended = block;
    for (const Move& move : best) apply(move, mended);
    return mended;
}

}  // namespace

std::vector<std::optional<Block>> solve_from_parity(const std::vector<Block>& received,
                                                    std::span<const Decision> decisions) {
    MovesByBlock moves(received, decisions);
    std::vector<std::optional<Block>> blocks;
    for (std::size_t i = 0; i < received.size(); ++i)
        blocks.push_back(solve(received[i], moves[i]));
    return blocks;
}

}  // namespace aeromodem::vdl2
