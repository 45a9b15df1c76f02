#include "blocks/carrier_sense.h"

#include "blocks/radio_sink.h"

namespace aeromodem::blocks {

CarrierSense::CarrierSense(double sample_rate_hz, int window)
    : gr::sync_block("aeromodem_carrier_sense", gr::io_signature::make(1, 1, sizeof(Sample)),
                     gr::io_signature::make(1, 1, sizeof(Sample))),
      sample_rate_hz_(sample_rate_hz),
      window_(window) {
    message_port_register_out(pmt::mp(kEventsPort));
}

void CarrierSense::set_threshold(double power) {
    const std::scoped_lock lock(mutex_);
    threshold_ = power;
}

double CarrierSense::take_mean_power() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(power_sum_, 0) / std::max(std::exchange(windows_, 0), 1L);
}

int CarrierSense::work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& outputs) {
    const auto* input = static_cast<const Sample*>(inputs[0]);
    std::copy_n(input, count, static_cast<Sample*>(outputs[0]));
    for (int n = 0; n < count; ++n) {
        energy_ += std::norm(input[n]);
        if (++filled_ < window_) continue;
        judge(energy_ / window_, (nitems_read(0) + n) / sample_rate_hz_);
        energy_ = filled_ = 0;
    }
    return count;
}

void CarrierSense::judge(double power, double time_s) {
    constexpr double kHysteresis = 0.5;
    const std::scoped_lock lock(mutex_);
    power_sum_ += power;
    ++windows_;
    const bool busy = power > threshold_ * (busy_ ? kHysteresis : 1);
    if (std::exchange(busy_, busy) != busy) {
        message_port_pub(pmt::mp(kEventsPort), make_event(busy ? "busy" : "idle", time_s));
    }
}

}  // namespace aeromodem::blocks
