#include "dsp/hfdl/waveform.h"

#include <cstring>
#include <stdexcept>

#include "dsp/hfdl/encoder.h"
#include "dsp/hfdl/receiver.h"
#include "dsp/pulses.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kDefaultBitRate = 1800;

// Without a number of slots, a burst takes as few as its PDU fits.
const Mode& choose_mode(const Burst& burst) {
    if (burst.frames.size() != 1) {
        throw std::invalid_argument("an HFDL burst holds one PDU, not " +
                                    std::to_string(burst.frames.size()));
    }
    const int bit_rate = burst.bit_rate.value_or(kDefaultBitRate);
    const bool fits_one = std::ssize(burst.frames[0]) <= find_mode(bit_rate, 1).largest_pdu();
    const Mode& mode = find_mode(bit_rate, burst.slots.value_or(fits_one ? 1 : 2));
    check_fits(burst.frames[0], mode);
    return mode;
}

class Hfdl final : public Waveform {
public:
    double symbol_rate_hz() const override { return kSymbolRate; }
    double sample_rate_hz() const override { return kSampleRate; }
    double noise_bandwidth_hz() const override { return kSnrBandwidthHz; }
    std::unique_ptr<Receiver> make_receiver() const override { return hfdl::make_receiver(); }

    const Interpolator& pulse() const override {
        static const Interpolator pulse(
            [](double time) { return root_raised_cosine(time, kRollOff); }, 10, 4096);
        return pulse;
    }

    Samples symbols(const Burst& burst) const override {
        const Mode& mode = choose_mode(burst);
        const std::vector<Phase> phases = encode_burst(burst.frames[0], mode);
        Samples symbols(phases.size(), 0);
        Sample* next = symbols.data();
        for (const Phase phase : phases) std::memcpy(next++, &kPoints[phase], sizeof(Sample));
        return symbols;
    }

    std::size_t symbol_count(const Burst& burst) const override {
        return choose_mode(burst).burst_symbols();
    }
};

}  // namespace

std::shared_ptr<Waveform> make_waveform() { return std::make_shared<Hfdl>(); }

}  // namespace aeromodem::hfdl
