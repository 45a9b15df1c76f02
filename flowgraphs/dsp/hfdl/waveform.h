#pragma once

#include "dsp/waveform.h"

namespace aeromodem::hfdl {

std::shared_ptr<Waveform> make_waveform();

}  // namespace aeromodem::hfdl
