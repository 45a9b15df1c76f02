#pragma once

#include <gnuradio/block.h>

#include <condition_variable>
#include <mutex>

#include "dsp/types.h"

namespace aeromodem::blocks {

inline const char* const kEventsPort = "events";

// A message that says what happened, and when.
pmt::pmt_t make_event(const char* name, double time_s);

// What a radio's flowgraph has said since it was last asked.
struct News {
    std::vector<Frame> frames;
    std::vector<std::pair<std::string, double>> events;
    std::uint64_t samples = 0;  // that the receiver has finished with, in all
    long bursts_left = 0;       // that the device has acknowledged, in all
};

// In, on `events`: a receiver's frames and progress, other blocks' events, and a USRP sink's
// messages. Keeps them for a thread outside the flowgraph. One port keeps them in order.
class RadioSink final : public gr::block {
public:
    RadioSink();
    ~RadioSink() override;

    // Can be read whenever there are frames or events to take.
    int descriptor() const { return descriptor_; }
    // Waits until the counts have got that far, or there is an event. False if not in time.
    bool wait(std::uint64_t samples, long bursts_left, double timeout_s);
    News take();

private:
    void keep(const pmt::pmt_t& message);
    void keep_device_message(const pmt::pmt_t& fields);

    int descriptor_;
    std::mutex mutex_;
    std::condition_variable changed_;
    News news_;
};

}  // namespace aeromodem::blocks
