// A linear minimum-mean-square-error equaliser for each block of data between two probes.
#pragma once

#include "dsp/hfdl/channel_model.h"

namespace aeromodem::hfdl {

// The model's beliefs cancel the other symbols' echoes, but a symbol's evidence owes nothing to the
// belief in that symbol itself.
Evidence equalise(const ChannelModel& model, const Mode& mode);

}  // namespace aeromodem::hfdl
