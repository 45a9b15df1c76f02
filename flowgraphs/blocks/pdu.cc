#include "blocks/pdu.h"

#include <stdexcept>

namespace aeromodem::blocks {
namespace {

void put(pmt::pmt_t& metadata, const char* key, const pmt::pmt_t& value) {
    metadata = pmt::acons(pmt::mp(key), value, metadata);  // dict_add would search it first
}

void put(pmt::pmt_t& metadata, const char* key, std::optional<int> value) {
    if (value) put(metadata, key, pmt::from_long(*value));
}

pmt::pmt_t field(const pmt::pmt_t& pdu, const char* key) {
    return pmt::dict_ref(pmt::car(pdu), pmt::mp(key), pmt::PMT_NIL);
}

std::optional<int> optional_int(const pmt::pmt_t& pdu, const char* key) {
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
    put(metadata, "frame_lengths", lengths);
    put(metadata, "bit_rate", burst.bit_rate);
    put(metadata, "slots", burst.slots);
    return make_pdu(metadata, data);
}

Burst burst_from_pdu(const pmt::pmt_t& pdu) {
    const Octets data = pmt::u8vector_elements(pmt::cdr(pdu));
    Burst burst{{}, optional_int(pdu, "bit_rate"), optional_int(pdu, "slots")};
    const pmt::pmt_t lengths = field(pdu, "frame_lengths");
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
    put(metadata, "time_s", pmt::from_double(frame.time_s));
    put(metadata, "snr_db", pmt::from_double(frame.snr_db));
    put(metadata, "carrier_offset_hz", pmt::from_double(frame.carrier_offset_hz));
    put(metadata, "corrections", pmt::from_long(frame.corrections));
    put(metadata, "bit_rate", frame.bit_rate);
    put(metadata, "slots", frame.slots);
    put(metadata, "intact", pmt::from_bool(frame.intact));
    return make_pdu(metadata, frame.data);
}

Frame frame_from_pdu(const pmt::pmt_t& pdu) {
    return {.data = pmt::u8vector_elements(pmt::cdr(pdu)),
            .time_s = pmt::to_double(field(pdu, "time_s")),
            .snr_db = pmt::to_double(field(pdu, "snr_db")),
            .carrier_offset_hz = pmt::to_double(field(pdu, "carrier_offset_hz")),
            .corrections = static_cast<int>(pmt::to_long(field(pdu, "corrections"))),
            .bit_rate = optional_int(pdu, "bit_rate"),
            .slots = optional_int(pdu, "slots"),
            .intact = pmt::to_bool(field(pdu, "intact"))};
}

}  // namespace aeromodem::blocks
