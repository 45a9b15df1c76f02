#include "dsp/vdl2/waveform.h"

#include <stdexcept>

#include "dsp/vdl2/filters.h"
#include "dsp/vdl2/receiver.h"
#include "dsp/vdl2/transmitter.h"

namespace aeromodem::vdl2 {
namespace {

class Vdl2 final : public Waveform {
public:
    double symbol_rate_hz() const override { return kSymbolRateHz; }
    double sample_rate_hz() const override { return kSampleRateHz; }
    double noise_bandwidth_hz() const override { return kSymbolRateHz; }  // so SNR is Es/N0
    const Interpolator& pulse() const override { return transmit_pulse(); }
    std::unique_ptr<Receiver> make_receiver() const override { return vdl2::make_receiver(); }

    Samples symbols(const Burst& burst) const override { return burst_symbols(frames_of(burst)); }
    std::size_t symbol_count(const Burst& burst) const override {
        return burst_symbol_count(frames_of(burst));
    }

private:
    static const std::vector<Octets>& frames_of(const Burst& burst) {
        if (burst.bit_rate.value_or(kBitRate) != kBitRate || burst.slots) {
            throw std::invalid_argument("VDL2 has one rate, " + std::to_string(kBitRate) +
                                        " bit/s, and no slots; those choices are HFDL's");
        }
        return burst.frames;
    }
};

}  // namespace

std::shared_ptr<Waveform> make_waveform() { return std::make_shared<Vdl2>(); }

}  // namespace aeromodem::vdl2
