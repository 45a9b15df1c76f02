#include "model.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "analog.h"

namespace virtual_usrp {
namespace {

constexpr double kInputNoiseDbmPerHz = -166;
constexpr double kConverterNoiseDbfsPerHz = -145;

// From b200_impl.cpp and ad9361_ctrl.hpp.
Model b210() {
    return {.lowest_lo_hz = 50e6,
            .highest_lo_hz = 6e9,
            .master_clock_hz = 0,
            .clock_sources = {"internal", "external", "gpsdo"},
            .time_sources = {"none", "internal", "external", "gpsdo"},
            .tx_antennas = {"TX/RX"},
            .rx_antennas = {"TX/RX", "RX2"},
            .tx_gains = {89.75, 0.25},
            .rx_gains = {76, 1},
            .highest_tx_dbm = 20,
            .rx_full_scale_dbm = -10};
}

// From usrp2_impl.cpp, time64_core_200.cpp and db_basic_and_lf.cpp. It has no GPSDO fitted.
Model n210_with_lf() {
    return {.lowest_lo_hz = 0,
            .highest_lo_hz = 0,
            .master_clock_hz = 100e6,
            .clock_sources = {"internal", "external", "mimo"},
            .time_sources = {"none", "external", "_external_", "mimo"},
            .tx_antennas = {""},
            .rx_antennas = {""},
            .tx_gains = {0, 0.5},
            .rx_gains = {6.5, 0.5},
            .highest_tx_dbm = 7,
            .rx_full_scale_dbm = 7};
}

// From db_wbx_version4.cpp, db_wbx_simple.cpp and db_ubx.cpp.
Model n210_with_transceiver(double lowest_lo_hz, double highest_lo_hz, Gains tx_gains) {
    Model model = n210_with_lf();
    model.lowest_lo_hz = lowest_lo_hz;
    model.highest_lo_hz = highest_lo_hz;
    model.tx_antennas = {"TX/RX", "CAL"};
    model.rx_antennas = {"TX/RX", "RX2", "CAL"};
    model.tx_gains = tx_gains;
    model.rx_gains.highest_db += 31.5;
    model.highest_tx_dbm = 20;
    model.rx_full_scale_dbm = -10;
    return model;
}

}  // namespace

double Model::tx_amplitude(double gain_db) const {
    return amplitude_of(highest_tx_dbm - tx_gains.highest_db + gain_db);
}

double Model::rx_scale(double gain_db) const { return amplitude_of(gain_db - rx_full_scale_dbm); }

double Model::noise_rms(double gain_db, double rate_hz) const {
    const double density = std::hypot(rx_scale(gain_db) * amplitude_of(kInputNoiseDbmPerHz),
                                      amplitude_of(kConverterNoiseDbfsPerHz));
    return density * std::sqrt(rate_hz);
}

Model find_model(const std::string& name) {
    static const std::map<std::string, Model> models{
        {"b210", b210()},
        {"n210-lf", n210_with_lf()},
        {"n210-wbx", n210_with_transceiver(25e6, 2.2e9, {31, 1})},
        {"n210-ubx", n210_with_transceiver(10e6, 6e9, {31.5, 0.5})},
    };
    const auto found = models.find(name);
    if (found == models.end()) {
        throw std::invalid_argument("there is no virtual model '" + name +
                                    "'; choose b210, n210-lf, n210-wbx or n210-ubx");
    }
    return found->second;
}

double coerce_rate_hz(double master_clock_hz, double wanted_hz) {
    constexpr double kLargestDivisor = 512;
    const double divisor = std::clamp(master_clock_hz / wanted_hz, 1.0, kLargestDivisor);
    const double step = divisor > 256 ? 4 : divisor > 128 ? 2 : 1;
    return master_clock_hz / (step * std::round(divisor / step));
}

}  // namespace virtual_usrp
