#pragma once

#include "dsp/waveform.h"

namespace aeromodem::vdl2 {

// The search for sync words never pauses: each burst found waits for its own samples. So a false
// or damaged header, which can claim four seconds, hides nothing that follows it.
std::unique_ptr<Receiver> make_receiver();

}  // namespace aeromodem::vdl2
