// The receive side of the FPGA: it turns what is on the cable into timed packets of samples.
#pragma once

#include <functional>
#include <optional>
#include <random>

#include "transmitter.h"

namespace n210 {

// The radio at the cable's other end.
struct Sender {
    const Clock& clock;
    const Transmitter& transmitter;
};

class Receiver {
public:
    using Send = std::function<void(const Words&)>;

    Receiver(const virtual_usrp::Arguments& arguments, const Settings& settings, const Clock& clock,
             const FrontEnd& front_end, Send send);

    // Obeys the stream command that is in the registers.
    void command(double now_s);
    void reset();
    // The next whole packet never reaches the host, as when its socket is full.
    void lose_a_packet() { loses_one_ = true; }

    // Sends the packets that are full by now, or with `flush` every sample. False if it has left
    // some for the next call, so that a process that has been kept waiting floods no socket.
    bool advance(double now_s, const Sender& sender, bool flush);

private:
    void send_packet(int count, const Dsp& dsp, double now_s, const Sender& sender);
    bool mix(const Emission& emission, const Clock& its_clock, const Dsp& dsp, double first_s,
             std::span<virtual_usrp::Sample> out);
    void draw_noise(const Dsp& dsp);

    const Settings& settings_;
    const Clock& clock_;
    const FrontEnd& front_end_;
    const Send send_;
    const double delay_s_;
    const bool mute_;
    virtual_usrp::Attenuator attenuator_;
    std::minstd_rand random_;

    std::optional<double> next_ticks_;
    std::optional<long> samples_left_;  // none in a continuous stream
    std::uint32_t packets_ = 0;
    bool loses_one_ = false;
    float noise_rms_ = 0;
    Words noise_;  // ready to send, since most packets hold nothing else
};

}  // namespace n210
