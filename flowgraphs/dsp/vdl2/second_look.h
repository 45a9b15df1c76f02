// A second chance for a burst's symbols, with what only the whole burst shows.
//
// The carrier and the clock are smoothed over the symbols on both sides, which a loop can't do.
// The receive filter leaves the noise on neighbouring symbols correlated, so once they are decided,
// part of a symbol's own noise is known. Taking that away reaches the matched-filter bound.
#pragma once

#include "dsp/vdl2/demodulator.h"

namespace aeromodem::vdl2 {

std::vector<Decision> decide_again(const Demodulated& first);

}  // namespace aeromodem::vdl2
