// From the samples of one detected burst to its PDU.
#pragma once

#include <optional>

#include "dsp/hfdl/channel_model.h"

namespace aeromodem::hfdl {

// Samples that a burst needs before the first symbol of A, and in all.
constexpr int kSamplesBeforeA = kBurstMargin + 2 * (kFirstA - kFirstModelled);
constexpr int burst_samples(const Mode& mode) {
    return 2 * (kBurstMargin + mode.burst_symbols() - kFirstModelled);
}

// The frame's time is that of the earliest path, from the first sample given. Its SNR is that of
// this burst as it faded.
std::optional<Frame> decode_burst(const Sample* samples, const Mode& mode, double offset_hz);

}  // namespace aeromodem::hfdl
