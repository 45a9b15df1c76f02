// Fits a channel model to a whole burst: paths, their gains, the clock's drift and the noise.
#pragma once

#include "dsp/hfdl/channel_model.h"

namespace aeromodem::hfdl {

// `signal` has a mean power of 1 and a path near delay 0.
ChannelModel estimate_channel(Samples signal, const Mode& mode);

// One round of improvement, path by path. Gives the largest change of timing, in symbols.
double refine(ChannelModel& model);

}  // namespace aeromodem::hfdl
