// The FPGA's registers, by the numbers that UHD 4.3 gives them in usrp2_regs.hpp and its cores.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "clock.h"

namespace n210 {

enum Setting {
    kClockSource = 0,
    kTimeHigh = 10,  // writing it latches the next three
    kTimeLow = 11,
    kTimeImmediately = 13,
    kSpiControl = 21,
    kSpiData = 22,
    kRxSwapIq = 24,
    kRxCommand = 32,
    kRxCommandTimeHigh = 33,
    kRxCommandTimeLow = 34,  // writing it issues the command
    kRxHeader = 36,
    kRxStreamId = 37,
    kRxPacketSamples = 39,
    kRxReset = 40,
    kRxDsp = 48,
    kRxMux = 51,
    kTxMux = 132,
    kTxReset = 144,
    kTxReportId = 146,
    kTxPolicy = 147,
    kTxTicksPerUpdate = 148,
    kTxPacketsPerUpdate = 149,
    kTxDsp = 160,
    kGpioIdle = 184,
    kGpioRxOnly = 185,
    kGpioFullDuplex = 187,
};

enum Readback {
    kGpio = 9,
    kNowHigh = 10,
    kNowLow = 11,
    kCompatibility = 12,
    kLocks = 13,
    kPpsHigh = 14,
    kPpsLow = 15,
};

using Settings = std::array<std::uint32_t, 256>;

constexpr std::uint32_t bits(std::uint32_t word, int lowest, int count = 1) {
    return word >> lowest & ((1u << count) - 1);
}

constexpr double joined(std::uint32_t high, std::uint32_t low) { return 0x1p32 * high + low; }
inline std::uint32_t high_half(double ticks) { return std::llround(ticks) >> 32; }
inline std::uint32_t low_half(double ticks) { return std::llround(ticks); }

// The three registers of an up- or down-converter.
struct Dsp {
    double shift_hz;
    int ticks_per_sample;
    double gain;

    // The CIC filter has 3 stages on the way out, and 4 on the way in.
    Dsp(const Settings& settings, Setting first, int stages) {
        const std::uint32_t rate = settings[first + 2];
        const int cic = std::max(1u, bits(rate, 0, 8));
        const double growth = std::pow(cic, stages);
        constexpr double kCordicGain = 1.65;
        shift_hz = static_cast<std::int32_t>(settings[first]) * kTickRateHz / 0x1p32;
        ticks_per_sample = cic << bits(rate, 8) << bits(rate, 9);
        gain = settings[first + 1] / 0x1p17 * kCordicGain * growth /
               std::exp2(std::ceil(std::log2(growth)));
    }
};

}  // namespace n210
