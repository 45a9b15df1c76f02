// From a burst's channel model to its PDU.
#pragma once

#include <optional>

#include "dsp/hfdl/channel_model.h"
#include "dsp/hfdl/pdu_decoder.h"

namespace aeromodem::hfdl {

struct DecodedData {
    Pdu pdu;
    int corrections;  // channel bits of the PDU that the first equalisation had wrong
};

// One pass is all that a good burst costs. While an FCS fails, the decoder's beliefs go back to the
// estimator and the equaliser, which improves `model`. Last, the next likeliest paths are tried.
std::optional<DecodedData> decode_data(ChannelModel& model, const Mode& mode);

}  // namespace aeromodem::hfdl
