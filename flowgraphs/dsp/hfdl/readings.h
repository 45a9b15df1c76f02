// What the symbols of which something is known say about one path, cell by cell.
#pragma once

#include "dsp/hfdl/channel_model.h"

namespace aeromodem::hfdl {

// Sums over a cell's symbols. With m a symbol's mean, r the residual under it, and w one over the
// power of the noise and of what uncertain symbols leak into it:
struct Reading {
    int symbol;  // the middle one
    struct Sums {
        Sample residual;        // w·m*·r
        Sample slope;           // w·m*·dr/dt
        Sample noise_residual;  // w²·m*·r, of the symbols that are known for certain
        float weight;           // w·|m|²
        float noise_weight;     // w², of the same
    } sums;
};

struct Readings {
    std::vector<Reading> cells;
    double noise_excess;  // w²·(|r|² − the leak), over all the symbols that are known for certain
};

Readings read_path(const ChannelModel& model, const Path& path);

}  // namespace aeromodem::hfdl
