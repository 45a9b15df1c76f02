#pragma once

#include "dsp/waveform.h"

namespace aeromodem::vdl2 {

std::shared_ptr<Waveform> make_waveform();

}  // namespace aeromodem::vdl2
