#include "dsp/hfdl/encoder.h"

#include <algorithm>
#include <stdexcept>

#include "dsp/hfdl/trellis.h"
#include "dsp/octets.h"

namespace aeromodem::hfdl {
namespace {

template <int bits>
void place_data(const Bits& coded, const Mode& mode, std::vector<Phase>& burst) {
    static_assert(kScrambler.size() % kBlockLength == 0);
    static constexpr auto kPhaseOf = [] {  // a scrambler's bit, and then a label
        std::array<Phase, 2 << bits> phases{};
        for (int i = 0; i < 2 << bits; ++i) {
            phases[i] = (label_phase(i % (1 << bits), bits) + kHalfTurn * (i >> bits)) % 8;
        }
        return phases;
    }();
    // Plain pointers, since the compiler takes a store to an octet to change any vector.
    const std::uint8_t* coded_bits = coded.data();
    const int* next = coded_bit_order(mode).data();
    for (int first = 0, end = mode.data_symbols(); first < end; first += kBlockLength) {
        Phase* block = &burst[data_position(first)];
        const char* scrambler = &kScrambler[first % kScrambler.size()];
        for (int i = 0; i < kBlockLength; ++i) {
            unsigned index = scrambler[i] - '0';
            for (int bit = 0; bit < bits; ++bit) index = 2 * index + coded_bits[*next++];
            block[i] = kPhaseOf[index];
        }
    }
}

}  // namespace

Bits convolve(Octets octets, int user_bits) {
    octets.resize(user_bits / 8 + 1);
    octets.insert(octets.begin(), 0);  // the register starts empty
    const Bits input = unpack(octets);
    Bits coded(2 * user_bits);
    const std::uint8_t* newest = &input[8];
    std::uint8_t* pairs = coded.data();
    for (long n = 0; n < user_bits; ++n) {
        std::uint8_t first = 0, second = 0;
        for (int age = 0; age <= Trellis::kMemory; ++age) {
            if (code_pair(1 << age) & 2) first ^= newest[n - age];
            if (code_pair(1 << age) & 1) second ^= newest[n - age];
        }
        pairs[2 * n] = first;
        pairs[2 * n + 1] = second;
    }
    return coded;
}

void check_fits(const Octets& pdu, const Mode& mode) {
    if (static_cast<int>(pdu.size()) > mode.largest_pdu()) {
        throw std::invalid_argument("a PDU of " + std::to_string(pdu.size()) +
                                    " octets is too long for " + std::to_string(mode.bit_rate) +
                                    " bit/s in " + (mode.slots == 1 ? "one slot" : "two slots") +
                                    ", where the most is " + std::to_string(mode.largest_pdu()) +
                                    "; the most in any mode is " +
                                    std::to_string(kModes.back().largest_pdu()));
    }
}

std::vector<Phase> encode_burst(const Octets& pdu, const Mode& mode) {
    check_fits(pdu, mode);
    const Bits coded = convolve(pdu, mode.user_bits());
    std::vector<Phase> burst = for_mode<empty_burst>(mode);
    constexpr std::array kByBits{place_data<1>, place_data<2>, place_data<3>};
    kByBits[mode.bits_per_symbol - 1](coded, mode, burst);
    return burst;
}

}  // namespace aeromodem::hfdl
