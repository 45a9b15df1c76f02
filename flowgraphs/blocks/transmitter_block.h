#pragma once

#include <gnuradio/sync_block.h>

#include <deque>

#include "dsp/modulator.h"

namespace aeromodem::blocks {

// In: a PDU for each burst, on `bursts`. Out: its samples, and nothing between bursts.
//
// A burst's first sample carries its length tag, and `tx_time` if the PDU had one, which is what
// a USRP sink needs. A PDU that cannot be sent is logged and dropped.
class TransmitterBlock final : public gr::sync_block {
public:
    TransmitterBlock(std::shared_ptr<Waveform> waveform, double sample_rate_hz, float rms);

    // The same as a PDU on `bursts`.
    void send(const Burst& burst);

    // Takes the PDUs that wait on `bursts`, as GNU Radio's scheduler does if it runs the block.
    void take_messages();

    int work(int count, gr_vector_const_void_star&, gr_vector_void_star& outputs) override;

private:
    struct Queued {
        Modulator modulator;
        pmt::pmt_t tx_time;
        bool tagged;
    };

    void enqueue(const pmt::pmt_t& pdu);

    std::shared_ptr<Waveform> waveform_;
    double sample_rate_hz_;
    float rms_;
    std::deque<Queued> queue_;  // only the block's own thread touches it
};

}  // namespace aeromodem::blocks
