#pragma once

#include <gnuradio/block.h>

#include <condition_variable>
#include <mutex>

#include "dsp/types.h"

namespace aeromodem::blocks {

// In: a receiver's messages, on `frames`. Keeps the frames for a thread outside the flowgraph.
class FrameSink final : public gr::block {
public:
    FrameSink();

    // Waits for the receiver to answer an end tag. False if it has not done so in time.
    bool wait_for_end(double timeout_s);
    // The frames since the last call.
    std::vector<Frame> take();
    // The same once the flowgraph has stopped, with those that the receiver gave as it stopped.
    std::vector<Frame> take_last();

private:
    void keep(const pmt::pmt_t& message);

    std::mutex mutex_;
    std::condition_variable ended_;
    std::vector<Frame> frames_;
    int unclaimed_ends_ = 0;
};

}  // namespace aeromodem::blocks
