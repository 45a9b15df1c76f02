// The limits of the USRPs that the virtual device and the emulator can stand for.
#pragma once

#include <string>
#include <vector>

namespace virtual_usrp {

using Names = std::vector<std::string>;

struct Gains {
    double highest_db;
    double step_db;
};

// Lists and ranges are those of UHD 4.3's drivers. Levels are plausible, not measured.
struct Model {
    double lowest_lo_hz;
    double highest_lo_hz;    // 0 for a board without an LO
    double master_clock_hz;  // 0 where UHD picks a clock to suit the rate
    Names clock_sources;
    Names time_sources;
    Names tx_antennas;
    Names rx_antennas;
    Gains tx_gains;
    Gains rx_gains;            // an N210's include 6.5 dB in its converter
    double highest_tx_dbm;     // of a full-scale signal at the highest gain
    double rx_full_scale_dbm;  // at no gain

    bool on_usb() const { return master_clock_hz == 0; }
    // Of a full-scale sample, in square roots of a milliwatt.
    double tx_amplitude(double gain_db) const;
    // From that unit to a share of full scale.
    double rx_scale(double gain_db) const;
    // The receiver's own noise, as the RMS of its samples.
    double noise_rms(double gain_db, double rate_hz) const;
};

// Throws std::invalid_argument for an unknown name.
Model find_model(const std::string& name);

// The rate that a USRP gives when asked for another: its clock over a divisor that it can make.
double coerce_rate_hz(double master_clock_hz, double wanted_hz);

}  // namespace virtual_usrp
