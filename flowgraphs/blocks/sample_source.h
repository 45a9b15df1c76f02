#pragma once

#include <gnuradio/sync_block.h>
#include <gnuradio/thread/thread.h>

#include <span>

#include "dsp/types.h"

namespace aeromodem::blocks {

// Out: the samples that a thread outside the flowgraph hands in. It holds one piece at a time.
class SampleSource final : public gr::sync_block {
public:
    SampleSource();

    // Waits until the last piece has gone. False if it has not in time, and nothing was taken.
    bool offer(std::span<const Sample> samples, double timeout_s);
    // Lets the flowgraph finish once the last piece has gone.
    void close();

    int work(int count, gr_vector_const_void_star&, gr_vector_void_star& outputs) override;

private:
    // Unlike the standard library's, these let the scheduler interrupt a wait when it stops.
    gr::thread::mutex mutex_;
    gr::thread::condition_variable changed_;
    Samples piece_;
    std::size_t sent_ = 0;
    bool closed_ = false;
};

}  // namespace aeromodem::blocks
