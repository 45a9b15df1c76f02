#pragma once

#include <gnuradio/sync_block.h>

#include "dsp/waveform.h"

namespace aeromodem::blocks {

// In: samples at the waveform's own rate. Out: a PDU for each frame, on `frames`.
//
// Times count from the first sample. An `rx_time` tag, which a USRP source sends at its start and
// after lost samples, begins a new stream at that time. An end tag closes the stream, and is
// answered with PMT_EOF after its last frame. On `progress` it says how many samples it has
// finished with, after their frames.
class ReceiverBlock final : public gr::sync_block {
public:
    // `lag_s` and `pace` describe a resampler before it: a true time is lag_s + pace · time.
    ReceiverBlock(std::shared_ptr<Waveform> waveform, double lag_s, double pace);

    int work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star&) override;
    bool stop() override;

private:
    void publish(std::vector<Frame> frames);
    void begin_stream(double start_s);

    std::shared_ptr<Waveform> waveform_;
    std::unique_ptr<Receiver> receiver_;
    double lag_s_;
    double pace_;
    double start_s_ = 0;
};

}  // namespace aeromodem::blocks
