// The limits of the USRPs that the virtual device can stand for.
#pragma once

#include <string>

namespace virtual_usrp {

// Ranges and clocks are the UHD manual's. Levels are plausible, not measured.
struct Model {
    double lowest_lo_hz;
    double highest_lo_hz;    // 0 for a board without an LO
    double master_clock_hz;  // 0 where UHD picks a clock to suit the rate
    double highest_tx_gain_db;
    double highest_rx_gain_db;
    double highest_tx_dbm;     // of a full-scale signal at the highest gain
    double rx_full_scale_dbm;  // at no gain
};

// Throws std::invalid_argument for an unknown name.
const Model& find_model(const std::string& name);

// The rate that a USRP gives when asked for another: its clock over a divisor that it can make.
double coerce_rate_hz(double master_clock_hz, double wanted_hz);

}  // namespace virtual_usrp
