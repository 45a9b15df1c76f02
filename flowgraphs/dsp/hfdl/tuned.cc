#include "dsp/hfdl/tuned.h"

#include "dsp/oscillator.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// Each chip comes twice, for I and for Q. A zero after the last fills a vector.
struct alignas(32) Chips : std::array<float, 2 * (kSequenceLength + 1)> {};

constexpr Chips chips_of(std::string_view sequence, int shift) {
    Chips chips{};
    for (int k = 0; k < 2 * kSequenceLength; ++k) {
        chips[k] = sequence[(k / 2 + shift) % kSequenceLength] == '1' ? -1 : 1;
    }
    return chips;
}

constexpr Chips kChipsA = chips_of(kSequenceA, 0);
constexpr auto kChipsM1 = [] {
    std::array<Chips, kModes.size()> all;
    for (size_t i = 0; i < all.size(); ++i) all[i] = chips_of(kSequenceM, kModes[i].m1_shift);
    return all;
}();

AEROMODEM_VECTORISED Sample correlate(const Sample* symbols, const Chips& chips) {
    Floats sums[4]{};
#pragma GCC unroll 32
    for (size_t i = 0; i < chips.size() / kLanes; ++i) {
        sums[i % 4] += load(symbols + i * kLanes / 2) * load(&chips[i * kLanes]);
    }
    return sum_of_samples((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

Samples in_two_rows(const Sample* samples, int length) {
    Samples rows(2 * length, 0);
    for (int n = 0; n < length; ++n) {
        rows[n] = samples[2 * n];
        rows[length + n] = samples[2 * n + 1];
    }
    return rows;
}

}  // namespace

Rows::Rows(const Sample* filtered, int first, int last)
    : first_(first),
      length_((last - first) / 2 + kSequenceLength + 1),
      symbols_(in_two_rows(filtered + first, length_)),
      energies_(symbols_) {}

Tuned::Tuned(const Rows& rows, double offset_hz) : rows_(rows), mixed_(rows.symbols()) {
    rotate(mixed_, -2 * kPi * offset_hz / kSymbolRate);
}

Sample Tuned::correlate_a(int position) const {
    return correlate(&mixed_[rows_.index(position)], kChipsA);
}

float Tuned::score_a(int position) const {
    return std::norm(correlate_a(position)) / rows_.energy(position);
}

float Tuned::score_m1(int position, const Mode& mode) const {
    const Chips& chips = kChipsM1[&mode - kModes.data()];
    return std::norm(correlate(&mixed_[rows_.index(position)], chips)) / rows_.energy(position);
}

}  // namespace aeromodem::hfdl
