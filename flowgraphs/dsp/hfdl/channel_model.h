// A burst explained as a few delayed, fading copies of its symbols, and what that leaves over.
#pragma once

#include "dsp/hfdl/baseband.h"
#include "dsp/hfdl/gain_track.h"
#include "dsp/hfdl/symbols.h"

namespace aeromodem::hfdl {

// Samples kept on each side of the modelled symbols.
constexpr int kBurstMargin = 56;
// In symbols, before or after the path that was detected. The probe repeats at 15.
constexpr int kLongestDelay = 14;

struct Timing {
    double delay = 0;  // in symbols, at the middle of the burst
    double drift = 0;  // symbols of delay gained with each symbol

    bool operator==(const Timing&) const = default;
    double delay_at(int symbol, int symbols) const {
        return delay + drift * (symbol - symbols / 2);
    }
    double position(int symbol, int symbols) const {
        return kBurstMargin + 2 * (symbol + delay_at(symbol, symbols));
    }
    // Where a short run of symbols starts, with the drift within it left out.
    double run_position(int first, int length, int symbols) const {
        return position(first + length / 2, symbols) - 2 * (length / 2);
    }
};

struct Path {
    Timing timing;
    GainTrack gain;
};

struct ChannelModel {
    Beliefs symbols;
    std::vector<Path> paths;
    Samples residual;  // the signal, less the symbols' means on every path
    double noise = 1;  // its variance at the matched filter's output

    double signal_power() const;
};

// Add a path's copy of the symbols' means to the residual, and subtract it.
void put_back(ChannelModel& model, const Path& path);
void take_out(ChannelModel& model, const Path& path);

// Brings the residual up to date with a path that has changed.
void replace_in_residual(ChannelModel& model, const Path& before, const Path& after);

// Changes the beliefs, and the residual with them.
void believe(ChannelModel& model, Beliefs symbols);

}  // namespace aeromodem::hfdl
