#pragma once

#include "dsp/waveform.h"

namespace aeromodem::hfdl {

// Like a radio with one demodulator, it does not search inside a burst that it has decoded whole.
// It does search inside any other, so a false or damaged burst hides nothing.
std::unique_ptr<Receiver> make_receiver();

}  // namespace aeromodem::hfdl
