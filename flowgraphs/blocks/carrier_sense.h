#pragma once

#include <gnuradio/sync_block.h>

#include <limits>
#include <mutex>

#include "dsp/types.h"

namespace aeromodem::blocks {

// Passes samples on, and reports "busy" and "idle" on `events` as their power crosses a threshold.
// An event's time counts from the stream's first sample.
class CarrierSense final : public gr::sync_block {
public:
    // Power is averaged over each `window` samples.
    CarrierSense(double sample_rate_hz, int window);

    // Until this is called, the channel is idle.
    void set_threshold(double power);
    // The mean power since the last call.
    double take_mean_power();

    int work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) override;

private:
    void judge(double power, double time_s);

    double sample_rate_hz_;
    int window_;
    int filled_ = 0;
    double energy_ = 0;
    bool busy_ = false;
    std::mutex mutex_;  // guards the rest
    double threshold_ = std::numeric_limits<double>::infinity();
    double power_sum_ = 0;
    long windows_ = 0;
};

}  // namespace aeromodem::blocks
