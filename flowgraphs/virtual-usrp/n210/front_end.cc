// The pins and registers are those of UHD 4.3's db_wbx_*.cpp, db_ubx.cpp, clock_ctrl.cpp and
// codec_ctrl.cpp.
#include "front_end.h"

namespace n210 {
namespace {

enum Chip { kClockChip = 1, kDac = 2, kRxBoard = 16, kTxBoard = 128, kAdc = 256 };

constexpr int kTxClockOutput = 5, kRxClockOutput = 7;
constexpr int kUbxTxLowBand = 1, kUbxRxLowBand = 6;

}  // namespace

FrontEnd::FrontEnd(const virtual_usrp::Arguments& arguments, const Settings& settings)
    : settings_(settings),
      name_(virtual_usrp::text(arguments, "board", "lf")),
      model_(virtual_usrp::find_model("n210-" + name_)),
      board_(name_ == "lf"    ? Board::kLf
             : name_ == "wbx" ? Board::kWbx
                              : Board::kUbx),
      cable_on_rx2_(virtual_usrp::text(arguments, "cable_to", "RX2") == "RX2") {}

std::array<std::uint16_t, 2> FrontEnd::board_ids() const {
    if (board_ == Board::kLf) return {0x0e, 0x0f};
    if (board_ == Board::kWbx) return {0x62, 0x63};  // version 4
    return {0x7b, 0x7c};                             // the UBX-40, version 2
}

void FrontEnd::shift_out() {
    const int length = bits(settings_[kSpiControl], 24, 6);
    const std::uint32_t word = length < 1 || length > 32 ? 0 : settings_[kSpiData] >> (32 - length);
    const auto keep = [word](auto& chip) { chip[bits(word, 8, 8)] = bits(word, 0, 8); };
    const auto tune = [&](std::uint32_t lo) {
        if (lo < kUbxCpld) synthesizers_[lo][bits(word, 0, 3)] = word;
        if (lo == kUbxCpld) ubx_switches_ = word;
    };
    switch (bits(settings_[kSpiControl], 0, 24)) {
        case kClockChip:
            return keep(clock_chip_);
        case kDac:
            return keep(dac_);
        case kAdc:
            return keep(adc_);
        case kRxBoard:
            return tune(kRx1);
        case kTxBoard:  // A UBX has three pins that route this bus.
            return tune(board_ == Board::kUbx ? bits(settings_[kGpioIdle], 16, 3) : 0);
    }
}

Tuning FrontEnd::tx() const {
    const bool powered_down = bits(dac_[0], 3);
    // An LF board's connector A carries one of the two converters, so half the amplitude.
    const bool feeds_a = bits(settings_[kTxMux], 0, 4) != 0xf;
    const double share = board_ != Board::kLf ? 1 : feeds_a ? 0.5 : 0;
    return {lo_hz(true), powered_down ? 0 : share * model_.tx_amplitude(tx_gain_db())};
}

Tuning FrontEnd::rx() const {
    return {lo_hz(false), listens_to_cable() ? model_.rx_scale(rx_gain_db()) : 0};
}

bool FrontEnd::listens_to_cable() const {
    if (board_ == Board::kWbx) return bits(rx_pins(), 15) == cable_on_rx2_;
    if (board_ == Board::kUbx) return bits(tx_pins(), 4) == cable_on_rx2_;
    const bool swapped = bits(settings_[kRxSwapIq], 0) != bits(settings_[kRxMux], 0);
    const bool real = bits(settings_[kRxMux], 1);
    return !(real && swapped);  // which takes connector B alone
}

double FrontEnd::lo_hz(bool transmits) const {
    if (board_ == Board::kLf) return 0;
    const double first_hz = synthesizer_hz(transmits ? kTx1 : kRx1);
    if (board_ == Board::kWbx) return first_hz / 2;
    const bool low_band = bits(ubx_switches_, transmits ? kUbxTxLowBand : kUbxRxLowBand);
    return first_hz - (low_band ? synthesizer_hz(transmits ? kTx2 : kRx2) : 0);
}

double FrontEnd::synthesizer_hz(Lo lo) const {
    const int divider = 0x48 + 2 * (lo < kRx1 ? kTxClockOutput : kRxClockOutput);
    const int cycles = bits(clock_chip_[divider], 0, 4) + bits(clock_chip_[divider], 4, 4) + 2;
    const double reference_hz = kTickRateHz / (bits(clock_chip_[divider + 1], 7) ? 1 : cycles);

    const Synthesizer& r = synthesizers_[lo];
    const double compared_hz = reference_hz * (1 + bits(r[2], 25)) /
                               (std::max(1u, bits(r[2], 14, 10)) * (1 + bits(r[2], 24)));
    const double fraction = 1.0 * bits(r[0], 3, 12) / std::max(1u, bits(r[1], 3, 12));
    const double fed_back_hz = compared_hz * (bits(r[0], 15, 16) + fraction);
    const bool fed_from_oscillator = bits(r[4], 23);
    return fed_from_oscillator ? fed_back_hz / (1 << bits(r[4], 20, 3)) : fed_back_hz;
}

double FrontEnd::tx_gain_db() const {
    const std::uint32_t pins = tx_pins();
    if (board_ == Board::kLf) return 0;
    if (board_ == Board::kUbx) return bits(pins, 10, 6) / 2.0;
    return 16 * bits(pins, 14) + 2 * bits(pins, 3, 3) + bits(pins, 1);
}

double FrontEnd::rx_gain_db() const {
    const double converter_db = 0.5 * bits(adc_[0x17], 0, 4) + 0.05 * bits(adc_[0x1a], 0, 4);
    if (board_ == Board::kLf) return converter_db;
    return converter_db + bits(rx_pins(), board_ == Board::kUbx ? 10 : 8, 6) / 2.0;
}

}  // namespace n210
