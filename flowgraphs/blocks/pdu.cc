#include "blocks/pdu.h"

#include <stdexcept>

namespace aeromodem::blocks {
namespace {

const pmt::pmt_t kFrameLengthsKey = pmt::mp("frame_lengths");
const pmt::pmt_t kBitRateKey = pmt::mp("bit_rate");
const pmt::pmt_t kSlotsKey = pmt::mp("slots");
const pmt::pmt_t kTimeSKey = pmt::mp("time_s");
const pmt::pmt_t kSnrDbKey = pmt::mp("snr_db");
const pmt::pmt_t kCarrierOffsetHzKey = pmt::mp("carrier_offset_hz");
const pmt::pmt_t kCorrectionsKey = pmt::mp("corrections");
const pmt::pmt_t kIntactKey = pmt::mp("intact");

void put(pmt::pmt_t& metadata, const pmt::pmt_t& key, const pmt::pmt_t& value) {
    metadata = pmt::acons(key, value, metadata);  // dict_add would search it first
}

void put(pmt::pmt_t& metadata, const pmt::pmt_t& key, std::optional<int> value) {
    if (value) put(metadata, key, pmt::from_long(*value));
}

pmt::pmt_t field(const pmt::pmt_t& pdu, const pmt::pmt_t& key) {
    return pmt::dict_ref(pmt::car(pdu), key, pmt::PMT_NIL);
}

std::optional<int> optional_int(const pmt::pmt_t& pdu, const pmt::pmt_t& key) {
    const pmt::pmt_t value = field(pdu, key);
    return pmt::is_null(value) ? std::nullopt : std::optional<int>(pmt::to_long(value));
}

pmt::pmt_t make_pdu(const pmt::pmt_t& metadata, const Octets& data) {
    return pmt::cons(metadata, pmt::init_u8vector(data.size(), data));
}

}  // namespace

pmt::pmt_t burst_to_pdu(const Burst& burst) {
    Octets data;
    pmt::pmt_t lengths = pmt::make_vector(burst.frames.size(), pmt::PMT_NIL);
    for (std::size_t i = 0; i < burst.frames.size(); ++i) {
        data.insert(data.end(), burst.frames[i].begin(), burst.frames[i].end());
        pmt::vector_set(lengths, i, pmt::from_long(burst.frames[i].size()));
    }
    pmt::pmt_t metadata = pmt::make_dict();
    put(metadata, kFrameLengthsKey, lengths);
    put(metadata, kBitRateKey, burst.bit_rate);
    put(metadata, kSlotsKey, burst.slots);
    return make_pdu(metadata, data);
}

Burst burst_from_pdu(const pmt::pmt_t& pdu) {
    const Octets data = pmt::u8vector_elements(pmt::cdr(pdu));
    Burst burst{{}, optional_int(pdu, kBitRateKey), optional_int(pdu, kSlotsKey)};
    const pmt::pmt_t lengths = field(pdu, kFrameLengthsKey);
    if (pmt::is_null(lengths)) {
        burst.frames.push_back(data);
        return burst;
    }
    const std::invalid_argument mismatch("frame_lengths does not add up to the PDU's length");
    auto next = data.begin();
    for (std::size_t i = 0; i < pmt::length(lengths); ++i) {
        const long length = pmt::to_long(pmt::vector_ref(lengths, i));
        if (length < 0 || length > data.end() - next) throw mismatch;
        burst.frames.emplace_back(next, next + length);
        next += length;
    }
    if (next != data.end()) throw mismatch;
    return burst;
}

pmt::pmt_t frame_to_pdu(const Frame& frame) {
    pmt::pmt_t metadata = pmt::make_dict();
    put(metadata, kTimeSKey, pmt::from_double(frame.time_s));
    put(metadata, kSnrDbKey, pmt::from_double(frame.snr_db));
    put(metadata, kCarrierOffsetHzKey, pmt::from_double(frame.carrier_offset_hz));
    put(metadata, kCorrectionsKey, pmt::from_long(frame.corrections));
    put(metadata, kBitRateKey, frame.bit_rate);
    put(metadata, kSlotsKey, frame.slots);
    put(metadata, kIntactKey, pmt::from_bool(frame.intact));
    return make_pdu(metadata, frame.data);
}

// In one pass over the metadata, since a look-up for each field takes several times as long.
Frame frame_from_pdu(const pmt::pmt_t& pdu) {
    Frame frame;
    frame.data = pmt::u8vector_elements(pmt::cdr(pdu));
    for (pmt::pmt_t rest = pmt::car(pdu); rest->is_pair(); rest = pmt::cdr(rest)) {
        const pmt::pmt_t entry = pmt::car(rest), key = pmt::car(entry), value = pmt::cdr(entry);
        if (key == kTimeSKey) frame.time_s = pmt::to_double(value);
        if (key == kSnrDbKey) frame.snr_db = pmt::to_double(value);
        if (key == kCarrierOffsetHzKey) frame.carrier_offset_hz = pmt::to_double(value);
        if (key == kCorrectionsKey) frame.corrections = pmt::to_long(value);
        if (key == kBitRateKey) frame.bit_rate = pmt::to_long(value);
        if (key == kSlotsKey) frame.slots = pmt::to_long(value);
        if (key == kIntactKey) frame.intact = pmt::to_bool(value);
    }
    return frame;
}

}  // namespace aeromodem::blocks
