// One virtual radio's clock, transmitter and receiver. Its calls give SoapySDR's return codes.
#pragma once

#include <deque>
#include <optional>
#include <random>

#include "analog.h"
#include "cable.h"
#include "model.h"

namespace virtual_usrp {

// The settings of one direction.
struct Chain {
    double rate_hz = 1e6;
    double lo_hz = 0;
    double shift_hz = 0;  // the FPGA's, from the LO back to the channel
    double gain_db = 0;
    std::string antenna;
};

// What a transmitter reports: 0 for a burst that has left, or an error.
struct Status {
    int code;
    double due_s;  // on the cable's time
};

// Hold the cable's lock for every call, and to touch the settings.
class Radio {
public:
    Radio(const Model& model, std::shared_ptr<Cable> cable, const Arguments& arguments);

    Chain tx, rx;
    bool external_clock = false;
    bool external_pps = false;

    double time_s();
    double time_at_last_pps_s();
    void set_time(double time_s);
    void set_time_at_next_pps(double time_s) { at_pps_ = {last_pps_s() + 1, time_s}; }

    // A B2xx does this when its transmit stream is made. Its own receiver hears the tone.
    void calibrate_transmitter();
    // Waits until the buffers can take more samples. False if not in time.
    bool await_room(Lock& lock, double timeout_s);
    void write(std::span<const Sample> samples, std::optional<double> time_s, bool ends_burst);
    int read_status(Lock& lock, double& time_s, double timeout_s);

    void start_receiving(std::optional<double> time_s);
    void stop_receiving() { next_tick_.reset(); }
    int read(Lock& lock, std::span<Sample> out, double& time_s, double timeout_s);

    // A B2xx's USB frame of 8176 bytes, or an N210's Ethernet frame.
    long packet_samples() const { return model_.on_usb() ? 2040 : 363; }
    bool vanished() const { return vanished_; }

private:
    double pace() const { return external_clock ? 1 : 1 + ppm_ * 1e-6; }
    double device_s(double true_s) const { return epoch_s_ + true_s * pace(); }
    double true_s(double device_s) const { return (device_s - epoch_s_) / pace(); }
    double last_pps_s() const;
    bool is_asked_for(const std::string& fault) const;
    void begin_burst(std::optional<double> time_s);
    void fail_burst(int code, double at_s);
    void render(std::span<Sample> out, double start_s);

    const Model& model_;
    const std::shared_ptr<Cable> cable_;
    const Arguments arguments_;
    const double ppm_;
    const long tx_buffer_samples_;
    const long rx_buffer_samples_;
    Attenuator attenuator_;
    std::mt19937 random_;
    double epoch_s_;
    const double own_pps_phase_s_;
    std::optional<std::pair<double, double>> at_pps_;  // the edge's true time, and the time to take

    long bursts_ = 0;
    bool in_burst_ = false;
    std::shared_ptr<Signal> sending_;  // null in a burst that has failed
    std::deque<Status> statuses_;
    double busy_until_s_ = 0;
    bool unplugged_ = false;
    bool vanished_ = false;

    std::optional<long long> next_tick_;
    bool overflow_asked_ = false;
};

}  // namespace virtual_usrp
