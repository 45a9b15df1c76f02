// Takes out the constant that a direct-conversion radio adds in the middle of the channel.
#pragma once

#include <cmath>
#include <span>

#include "dsp/types.h"

namespace aeromodem::vdl2 {

// A high-pass filter would ring after a strong burst, and drown a weak one that follows. So this
// averages the stretches' means, trusting the quiet ones most, and starts again when they leap.
class DcRemover {
public:
    // Takes the next stretch of the stream, of some tens of whole symbols.
    void remove(std::span<Sample> stretch);

private:
    std::complex<double> offset_;
    double variance_ = INFINITY;  // of `offset_`
    bool in_doubt_ = false;       // the last stretch disagreed
};

}  // namespace aeromodem::vdl2
