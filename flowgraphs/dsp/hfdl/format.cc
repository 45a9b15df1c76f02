#include "dsp/hfdl/format.h"

#include <stdexcept>
#include <string>

namespace aeromodem::hfdl {
namespace {

constexpr int kInterleaverRows = 40;
constexpr int kInterleaverRowStep = 9;

void append(std::vector<Phase>& burst, std::string_view sequence, int length, int shift = 0) {
    for (int i = 0; i < length; ++i) {
        burst.push_back(sequence[(i + shift) % sequence.size()] == '1' ? kHalfTurn : 0);
    }
}

}  // namespace

const Mode& find_mode(int bit_rate, int slots) {
    for (const Mode& mode : kModes) {
        if (mode.bit_rate == bit_rate && mode.slots == slots) return mode;
    }
    throw std::invalid_argument("HFDL has no mode of " + std::to_string(bit_rate) + " bit/s in " +
                                std::to_string(slots) +
                                " slot(s); choose 300, 600, 1200 or 1800 bit/s, and 1 or 2 slots");
}

std::vector<Phase> empty_burst(const Mode& mode) {
    std::vector<Phase> burst(kFirstA, kHalfTurn);
    append(burst, kSequenceA, 2 * kSequenceLength);
    append(burst, kSequenceM, kFirstTraining - kFirstM1, mode.m1_shift);  // M1, then M2
    append(burst, kSequenceT, kFirstData - kFirstTraining);
    for (int block = 0; block < mode.blocks(); ++block) {
        burst.resize(burst.size() + kBlockLength);
        append(burst, kSequenceT, kProbeLength);
    }
    return burst;
}

static std::vector<int> make_coded_bit_order(const Mode& mode) {
    const int bits = mode.channel_bits();
    const int columns = bits / kInterleaverRows;
    const int column_step = mode.slots == 1 ? 17 : 23;

    std::vector<int> table(bits);
    for (int j = 0; j < bits; ++j) {
        const int row = kInterleaverRowStep * j % kInterleaverRows;
        table[row * columns + j / kInterleaverRows] = j / mode.copies;
    }
    std::vector<int> order(bits);
    for (int k = 0; k < bits; ++k) {
        const int column = (k / kInterleaverRows + (columns - column_step) * k) % columns;
        order[k] = table[k % kInterleaverRows * columns + column];
    }
    return order;
}

const std::vector<int>& coded_bit_order(const Mode& mode) {
    return for_mode<make_coded_bit_order>(mode);
}

}  // namespace aeromodem::hfdl
