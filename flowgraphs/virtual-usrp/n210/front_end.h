// The converters and the daughterboard, as the driver has set them over SPI and GPIO.
#pragma once

#include <array>
#include <map>
#include <string>

#include "analog.h"
#include "model.h"
#include "registers.h"

namespace n210 {

enum class Board { kLf, kWbx, kUbx };

// What one direction does to a signal. Frequencies are by the radio's own reference.
struct Tuning {
    double lo_hz;
    double gain;  // between full scale and the cable, in square roots of a milliwatt; may be 0
};

class FrontEnd {
public:
    FrontEnd(const virtual_usrp::Arguments& arguments, const Settings& settings);

    // The ids in the transmit and the receive side's EEPROMs.
    std::array<std::uint16_t, 2> board_ids() const;
    // Takes the word that was just written to the SPI core.
    void shift_out();

    Tuning tx() const;
    Tuning rx() const;
    double noise_rms(double rate_hz) const { return model_.noise_rms(rx_gain_db(), rate_hz); }

private:
    // An ADF4351's or a MAX2871's registers. The two agree in all that sets the frequency.
    using Synthesizer = std::array<std::uint32_t, 8>;
    enum Lo { kTx1, kTx2, kRx1, kRx2, kUbxCpld };

    std::uint32_t tx_pins() const { return settings_[kGpioFullDuplex] >> 16; }
    std::uint32_t rx_pins() const { return settings_[kGpioRxOnly] & 0xffff; }
    double lo_hz(bool transmits) const;
    double synthesizer_hz(Lo lo) const;
    double tx_gain_db() const;
    double rx_gain_db() const;
    bool listens_to_cable() const;

    const Settings& settings_;
    const std::string name_;
    const virtual_usrp::Model model_;
    const Board board_;
    const bool cable_on_rx2_;
    std::array<Synthesizer, 4> synthesizers_{};
    std::uint32_t ubx_switches_ = 0;
    std::array<std::uint8_t, 256> clock_chip_{}, dac_{}, adc_{};
};

}  // namespace n210
