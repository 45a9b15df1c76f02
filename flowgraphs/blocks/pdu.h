// Bursts and frames as GNU Radio messages: a pair of a metadata dictionary and the data.
#pragma once

#include <pmt/pmt.h>

#include "dsp/types.h"

namespace aeromodem::blocks {

// The stream tag that gives a burst's length, on its first sample.
inline const pmt::pmt_t kLengthTag = pmt::mp("packet_len");
// The stream tag on the last sample of a stream that another, unrelated one may follow.
inline const pmt::pmt_t kEndTag = pmt::mp("stream_end");

// Looking a symbol up takes a lock and a search, so those that every burst needs are kept.
inline const pmt::pmt_t kBurstsPort = pmt::mp("bursts"), kFramesPort = pmt::mp("frames"),
                        kProgressPort = pmt::mp("progress"), kTxTime = pmt::mp("tx_time"),
                        kRxTime = pmt::mp("rx_time");

// The data is the frames end to end. The metadata may hold `frame_lengths` (without it there is
// one frame), `bit_rate` and `slots`. Reading throws a std::exception if the PDU is malformed.
pmt::pmt_t burst_to_pdu(const Burst& burst);
Burst burst_from_pdu(const pmt::pmt_t& pdu);

// The metadata holds the other fields of Frame, under their names.
pmt::pmt_t frame_to_pdu(const Frame& frame);
Frame frame_from_pdu(const pmt::pmt_t& pdu);

}  // namespace aeromodem::blocks
