// Looks for one more path in what a channel model leaves unexplained.
#pragma once

#include <optional>

#include "dsp/hfdl/channel_model.h"

namespace aeromodem::hfdl {

// The path comes with its delay to half a symbol, and no gain yet.
std::optional<Path> find_path(const ChannelModel& model);

}  // namespace aeromodem::hfdl
