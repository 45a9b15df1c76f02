// The transmit side of the FPGA: its buffer, its timing and its reports, after vita_tx_control.v.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <random>

#include "front_end.h"
#include "udp.h"

namespace n210 {

// Samples that left without a gap.
struct Emission {
    double start_ticks;
    int ticks_per_sample;
    double frequency_hz;
    double amplitude;
    std::vector<virtual_usrp::Sample> samples;

    double end_ticks() const { return start_ticks + 1.0 * samples.size() * ticks_per_sample; }
};

class Transmitter {
public:
    using Report = std::function<void(const Words&)>;

    Transmitter(const virtual_usrp::Arguments& arguments, const Settings& settings,
                const FrontEnd& front_end, Report report);

    void take(const Words& datagram, double arrived_ticks);
    void advance(double now_ticks);
    // Empties the buffer, and cuts off what has not yet left.
    void reset(double now_ticks);

    // Whether it has been handed that many whole bursts, or all that it needs up to that time.
    bool holds(long bursts, double until_ticks) const;
    // How many bursts it has begun to take. A fault is asked for by that number.
    long bursts() const { return whole_bursts_ + in_burst_; }
    const std::deque<Emission>& emissions() const { return emissions_; }

private:
    enum Event {
        kFlowControl = 0,
        kBurstAck = 1,
        kUnderflow = 2,
        kSequenceError = 4,
        kTimeError = 8,
        kSequenceErrorInBurst = 32,
    };
    struct Packet {
        std::uint32_t sequence;
        long burst;
        double arrived_ticks;
        std::optional<double> due_ticks;
        bool ends_burst;
        bool follows_a_gap;
        Words samples;
    };

    bool step(double now_ticks);
    bool begin_burst(double now_ticks);
    bool continue_burst(double now_ticks);
    void play();
    void fail(Event event, double at_ticks);
    void consume(double at_ticks);
    void report(Event event, double at_ticks);

    const Settings& settings_;
    const FrontEnd& front_end_;
    const Report report_;
    const double latency_ticks_;
    const double noise_per_hz_;
    const long late_burst_, starved_burst_, unplugged_burst_;
    std::minstd_rand random_;

    std::deque<Packet> buffer_;
    std::size_t buffered_bytes_ = 0;
    std::optional<std::uint32_t> last_taken_;
    long whole_bursts_ = 0;
    bool in_burst_ = false;
    double held_until_ticks_ = 0;

    enum class State { kIdle, kPlaying, kBetweenPackets, kDropping } state_ = State::kIdle;
    double free_ticks_ = 0;
    std::uint32_t consumed_ = 0;
    std::uint32_t unreported_ = 0;
    double reported_ticks_ = 0;
    std::deque<Emission> emissions_;
};

}  // namespace n210
