#pragma once

#include <gnuradio/block.h>

#include "dsp/types.h"

namespace aeromodem::blocks {

// In: a receiver's messages, on `frames`. It has no handler, so they wait until they are taken.
class FrameSink final : public gr::block {
public:
    FrameSink();

    // Adds the frames that have come. True once it has met the receiver's answer to an end tag.
    bool take(std::vector<Frame>& frames);
};

}  // namespace aeromodem::blocks
