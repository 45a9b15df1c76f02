#include "clock.h"

#include <utility>

namespace n210 {

Clock::Clock(const virtual_usrp::Arguments& arguments)
    : ppm_(virtual_usrp::number(arguments, "ppm", 0)),
      drift_ppm_per_s_(virtual_usrp::number(arguments, "drift_ppm_per_s", 0)),
      has_reference_(!arguments.contains("no_reference")),
      // Radios are never switched on together.
      epoch_ticks_(std::hash<std::string>()(arguments.at("addr")) % 100'000'000'000),
      next_pps_s_(arguments.contains("own_pps") ? 0.4 : 1) {}

double Clock::elapsed_s(double time_s) const {
    const bool own = !(external_ && has_reference_);
    const double mean_ppm = own ? ppm_ + drift_ppm_per_s_ * time_s / 2 : 0;
    return lead_s_ + time_s * (1 + 1e-6 * mean_ppm);
}

double Clock::time_s(double ticks, double near_s) const {
    for (int round = 0; round < 2; ++round) near_s += (ticks - this->ticks(near_s)) / kTickRateHz;
    return near_s;
}

void Clock::use_external_reference(bool external, double now_s) {
    const double before_s = elapsed_s(now_s);
    external_ = external;
    lead_s_ += before_s - elapsed_s(now_s);
}

void Clock::advance(double now_s) {
    for (; next_pps_s_ <= now_s; ++next_pps_s_) {
        if (const auto ticks = std::exchange(at_next_pps_, std::nullopt)) set(*ticks, next_pps_s_);
        at_last_pps_ = std::round(ticks(next_pps_s_));
    }
}

}  // namespace n210
