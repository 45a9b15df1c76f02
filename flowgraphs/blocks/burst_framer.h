#pragma once

#include <gnuradio/block.h>

#include <deque>
#include <mutex>
#include <optional>
#include <span>

#include "dsp/oscillator.h"
#include "dsp/types.h"

namespace aeromodem::blocks {

// The part of a scene that a radio is to send.
struct Cut {
    double tx_time_s;  // of the first sample out, on the device's clock
    double offset_s;   // of that sample, from the scene's first
    long samples;      // at the device's rate, with the padding
    float gain;
};

// In: a channel's scenes. Out: a timed, length-tagged burst for each, as a USRP sink takes them.
//
// It changes the rate itself and holds nothing back, so that the tags are true of the samples and
// no burst's tail waits for the next.
class BurstFramer final : public gr::block {
public:
    // The signal is moved up by `centre_hz`. The first and last `padding` samples are zeros.
    BurstFramer(double scene_rate_hz, double device_rate_hz, double centre_hz, long padding);

    // Says what to send of the next scene, before it arrives.
    void expect(const Cut& cut);

    void forecast(int, gr_vector_int& required) override;
    int general_work(int count, gr_vector_int& available, gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override;

private:
    void gather(std::span<const Sample> input);
    void tag();
    int emit(std::span<Sample> out);

    double scene_rate_hz_;
    double device_rate_hz_;
    long padding_;
    Oscillator centre_;
    std::mutex mutex_;  // guards cuts_
    std::deque<Cut> cuts_;
    Samples scene_;
    std::optional<Cut> sending_;
    long emitted_ = 0;
};

}  // namespace aeromodem::blocks
