// One N210, as UHD's usrp2 driver sees it on the network.
#pragma once

#include "firmware.h"
#include "receiver.h"

namespace n210 {

class N210 {
public:
    explicit N210(const virtual_usrp::Arguments& arguments);

    std::array<int, 4> descriptors() const;
    int capacity_bytes() const { return tx_port_.capacity_bytes(); }

    // Takes every datagram that is waiting. `now_s` gives the true time. A packet of samples counts
    // from when the kernel took it, unless the time is `stepped`.
    void serve(const std::function<double()>& now_s, bool stepped);
    void transmit(double now_s);
    // False if there are more packets to send.
    bool receive(double now_s, const N210& from, bool flush);

    bool holds(long bursts, double until_s) const {
        return transmitter_.holds(bursts, clock_.ticks(until_s));
    }

private:
    void obey(const Datagram& command);
    std::uint32_t peek(std::uint8_t readback) const;
    void poke(std::uint8_t setting, std::uint32_t value);

    Port control_port_, rx_port_, tx_port_, command_port_;
    Port second_rx_port_;  // which the driver greets, and this model never streams from
    sockaddr_in rx_host_{}, tx_host_{};
    const std::uint32_t fpga_version_;
    long overflow_burst_;
    double now_s_ = 0;
    Settings settings_{};
    Clock clock_;
    FrontEnd front_end_;
    Firmware firmware_;
    Transmitter transmitter_;
    Receiver receiver_;
};

}  // namespace n210
