// A radio's 100 MHz clock and its time register. Times in seconds are true ones.
#pragma once

#include <cstdint>
#include <optional>

#include "analog.h"

namespace n210 {

inline constexpr double kTickRateHz = 100e6;

class Clock {
public:
    explicit Clock(const virtual_usrp::Arguments& arguments);

    // The time register. A double holds every tick of the first thousand days.
    double ticks(double time_s) const { return epoch_ticks_ + kTickRateHz * elapsed_s(time_s); }
    // How many seconds the reference has counted. Every frequency in the radio follows it.
    double elapsed_s(double time_s) const;
    // The inverse of `ticks`, for times within a few seconds of `near_s`.
    double time_s(double ticks, double near_s) const;

    void use_external_reference(bool external, double now_s);
    bool locked() const { return !external_ || has_reference_; }

    void set(double ticks, double now_s) { epoch_ticks_ += ticks - this->ticks(now_s); }
    void set_at_next_pps(double ticks) { at_next_pps_ = ticks; }
    double ticks_at_last_pps() const { return at_last_pps_; }
    void advance(double now_s);

private:
    const double ppm_;
    const double drift_ppm_per_s_;
    const bool has_reference_;
    bool external_ = false;
    double lead_s_ = 0;  // gathered on the reference that was used before
    double epoch_ticks_;
    double next_pps_s_;
    double at_last_pps_ = 0;
    std::optional<double> at_next_pps_;
};

}  // namespace n210
