#include <stdexcept>

#include "dsp/hfdl/waveform.h"
#include "dsp/vdl2/waveform.h"
#include "dsp/waveform.h"

namespace aeromodem {

std::shared_ptr<Waveform> make_waveform(const std::string& name) {
    if (name == "vdl2") return vdl2::make_waveform();
    if (name == "hfdl") return hfdl::make_waveform();
    throw std::invalid_argument("unknown waveform '" + name + "'");
}

}  // namespace aeromodem
