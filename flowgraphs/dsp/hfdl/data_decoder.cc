#include "dsp/hfdl/data_decoder.h"

#include "dsp/hfdl/encoder.h"
#include "dsp/hfdl/equaliser.h"
#include "dsp/hfdl/estimator.h"
#include "dsp/hfdl/turbo.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kTurboRounds = 3;
constexpr float kFeedbackScale = 0.8f;  // max-log decoding overstates its confidence

SoftBits deinterleave(const SoftBits& channel_bits, const std::vector<int>& order,
                      const Mode& mode) {
    SoftBits coded(mode.coded_bits());
    for (size_t k = 0; k < order.size(); ++k) coded[order[k]] += channel_bits[k];
    return coded;
}

// What the code adds to each channel bit that was heard.
SoftBits feedback(const Trellis& trellis, const SoftBits& heard, const std::vector<int>& order) {
    const SoftBits decoded = decode_softly(trellis);
    SoftBits added(order.size());
    for (size_t k = 0; k < order.size(); ++k) {
        added[k] = kFeedbackScale * (decoded[order[k]] - heard[k]);
    }
    return added;
}

void keep_better(std::optional<Pdu>& kept, std::optional<Pdu> other) {
    if (other && (!kept || other->bad_lpdus < kept->bad_lpdus)) kept = std::move(other);
}

AEROMODEM_VECTORISED int count_corrections(const Octets& pdu, const SoftBits& heard,
                                           const std::vector<int>& order) {
    constexpr std::uint8_t kBeyondPdu = 2;
    Bits coded = convolve(pdu, 8 * pdu.size());
    coded.resize(order.size(), kBeyondPdu);
    int corrections = 0;
    for (size_t k = 0; k < order.size(); ++k) corrections += coded[order[k]] == !(heard[k] < 0);
    return corrections;
}

}  // namespace

std::optional<DecodedData> decode_data(ChannelModel& model, const Mode& mode) {
    const std::vector<int>& order = coded_bit_order(mode);
    const SoftBits first_heard = demap(mode, equalise(model, mode), SoftBits(order.size()));
    SoftBits heard_again;
    std::optional<Pdu> pdu;
    for (int round = 0;; ++round) {
        const bool is_last = round == kTurboRounds;
        const SoftBits& heard = round == 0 ? first_heard : heard_again;
        const Trellis trellis(deinterleave(heard, order, mode));
        const Attempt later = is_last ? Attempt::kLast : Attempt::kAgain;
        keep_better(pdu, read_pdu(trellis, round == 0 ? Attempt::kFirst : later));
        if (is_last || (pdu && pdu->bad_lpdus == 0)) break;
        const SoftBits prior = feedback(trellis, heard, order);
        believe(model, expected_symbols(mode, prior));
        refine(model);
        heard_again = demap(mode, equalise(model, mode), prior);
    }
    if (!pdu) return std::nullopt;
    return DecodedData{*pdu, count_corrections(pdu->octets, first_heard, order)};
}

}  // namespace aeromodem::hfdl
