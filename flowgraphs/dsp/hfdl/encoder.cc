#include "dsp/hfdl/encoder.h"

#include <algorithm>
#include <stdexcept>

#include "dsp/hfdl/trellis.h"

namespace aeromodem::hfdl {

Bits convolve(Octets octets, int user_bits) {
    octets.resize(user_bits / 8 + 1);
    static constexpr auto kPairs = [] {
        std::array<std::array<std::uint8_t, 2>, 2 * Trellis::kStates> pairs{};
        for (unsigned history = 0; history < pairs.size(); ++history) {
            pairs[history] = {code_pair(history) >= 2, code_pair(history) % 2 == 1};
        }
        return pairs;
    }();
    Bits coded(2 * user_bits);
    auto next = coded.begin();
    unsigned history = 0;
    for (unsigned n = 0, end = user_bits; n < end; ++n) {
        history = history << 1 | (octets[n / 8] >> n % 8 & 1);
        next = std::copy_n(kPairs[history % kPairs.size()].begin(), 2, next);
    }
    return coded;
}

std::vector<Phase> encode_burst(const Octets& pdu, const Mode& mode) {
    if (static_cast<int>(pdu.size()) > mode.largest_pdu()) {
        throw std::invalid_argument("a PDU of " + std::to_string(pdu.size()) +
                                    " octets is too long for " + std::to_string(mode.bit_rate) +
                                    " bit/s in " + (mode.slots == 1 ? "one slot" : "two slots") +
                                    ", where the most is " + std::to_string(mode.largest_pdu()) +
                                    "; the most in any mode is " +
                                    std::to_string(kModes.back().largest_pdu()));
    }
    const Bits coded = convolve(pdu, mode.user_bits());
    const std::vector<int>& order = coded_bit_order(mode);
    std::vector<Phase> burst = for_mode<empty_burst>(mode);
    const int bits = mode.bits_per_symbol;
    static_assert(kScrambler.size() % kBlockLength == 0);
    // Plain pointers, since the compiler takes a store to an octet to change any vector.
    const std::uint8_t* coded_bits = coded.data();
    const int* next = order.data();
    for (int first = 0, end = mode.data_symbols(); first < end; first += kBlockLength) {
        Phase* block = &burst[data_position(first)];
        const char* scrambler = &kScrambler[first % kScrambler.size()];
        for (int i = 0; i < kBlockLength; ++i) {
            int label = 0;
            for (int bit = 0; bit < bits; ++bit) label = label << 1 | coded_bits[*next++];
            block[i] = (label_phase(label, bits) + kHalfTurn * (scrambler[i] == '1')) % 8;
        }
    }
    return burst;
}

}  // namespace aeromodem::hfdl
