// Sends any octets as a burst, spoils its symbols and samples, and gives it to the receiver.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>
#include <stdexcept>

#include "dsp/modulator.h"
#include "dsp/waveform.h"

namespace {

using namespace aeromodem;
using Input = FuzzedDataProvider;
using Limits = std::numeric_limits<float>;

constexpr float kOddValues[] = {Limits::quiet_NaN(),
                                Limits::infinity(),
                                -Limits::infinity(),
                                Limits::max(),
                                1e19f,
                                1e9f,
                                1e-20f,
                                Limits::denorm_min(),
                                0,
                                -1};
constexpr std::size_t kSquitterOctets = 64;
constexpr std::size_t kLeastFrameOctets = 9;
constexpr std::size_t kSilenceSamples = 600;

// A waveform that sends the symbols it is given.
struct Spoilt final : Waveform {
    const Waveform& sound;
    Samples sent;

    Spoilt(const Waveform& sound, Samples sent) : sound(sound), sent(std::move(sent)) {}
    double symbol_rate_hz() const override { return sound.symbol_rate_hz(); }
    double sample_rate_hz() const override { return sound.sample_rate_hz(); }
    double noise_bandwidth_hz() const override { return sound.noise_bandwidth_hz(); }
    const Interpolator& pulse() const override { return sound.pulse(); }
    Samples symbols(const Burst&) const override { return sent; }
    std::unique_ptr<Receiver> make_receiver() const override { return sound.make_receiver(); }
};

// Makes a frame, or a squitter, that the receiver must take.
void seal(Octets& octets, bool hf) {
    octets.resize(hf ? kSquitterOctets : std::max(octets.size(), kLeastFrameOctets));
    if (hf) octets[0] &= ~1;
    boost::crc_optimal<16, 0x1021, 0xFFFF, 0xFFFF, true, true> x25;
    x25.process_bytes(octets.data(), octets.size());
    octets.insert(octets.end(), {std::uint8_t(x25.checksum()), std::uint8_t(x25.checksum() >> 8)});
}

// Scales, replaces or adds noise to a few stretches.
void spoil(Samples& samples, int stretches, Input& input) {
    std::minstd_rand random(1);
    std::normal_distribution<float> noise;
    for (; stretches > 0; --stretches) {
        const std::size_t first = samples.size() * input.ConsumeIntegral<std::uint16_t>() >> 16;
        const std::size_t length = std::size_t{1} << input.ConsumeIntegralInRange(0, 17);
        const float odd = input.PickValueInArray(kOddValues);
        const int how = input.ConsumeIntegralInRange(0, 4);
        for (std::size_t at = first; at < std::min(first + length, samples.size()); ++at) {
            Sample& sample = samples[at];
            const Sample choices[] = {{odd, odd},
                                      {sample.real(), odd},
                                      sample * odd,
                                      sample + Sample(noise(random), noise(random)) * 0.3f,
                                      sample * std::polar(1.f, 0.01f * (at - first))};
            sample = choices[how];
        }
    }
}

std::vector<Frame> receive(const Waveform& waveform, std::span<const Sample> rest, size_t piece) {
    const auto receiver = waveform.make_receiver();
    std::vector<Frame> frames;
    const auto keep = [&](const auto& more) {
        frames.insert(frames.end(), more.begin(), more.end());
    };
    for (; !rest.empty(); rest = rest.subspan(piece)) {
        piece = std::min(piece, rest.size());
        keep(receiver->push(rest.first(piece)));
    }
    keep(receiver->finish());
    return frames;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const std::string name = std::getenv("AERORIG_FUZZ");
    static const auto waveform = make_waveform(name);
    const bool hf = name == "hfdl";

    // Numbers are taken from the input's end, and the octets from its start.
    Input input(data, size);
    const bool sealed = input.ConsumeBool();
    const int in_symbols = input.ConsumeIntegralInRange(0, 3);
    const int in_samples = input.ConsumeIntegralInRange(0, 3);
    const std::size_t piece = 61 << input.ConsumeIntegralInRange(0, 9);
    const int bit_rate = input.PickValueInArray({1800, 1200, 600, 300});
    Burst burst{{input.ConsumeBytes<std::uint8_t>(input.ConsumeIntegralInRange(0, 1023))}, {}, {}};
    if (hf) burst.bit_rate = bit_rate;
    if (sealed) seal(burst.frames[0], hf);

    Samples symbols;
    try {
        symbols = waveform->symbols(burst);
    } catch (const std::invalid_argument&) {
        return 0;
    }
    spoil(symbols, in_symbols, input);
    const Spoilt spoilt(*waveform, symbols);
    Modulator modulator(spoilt, burst, waveform->sample_rate_hz());
    Samples samples(modulator.remaining() + 2 * kSilenceSamples);
    modulator.fill(std::span(samples).subspan(kSilenceSamples));
    spoil(samples, in_samples, input);

    const auto frames = receive(*waveform, samples, piece);
    for (const Frame& frame : frames) {
        assert(std::isfinite(frame.time_s + frame.snr_db + frame.carrier_offset_hz));
    }
    if (sealed && in_symbols + in_samples == 0) {
        assert(frames.size() == 1 && frames[0].intact && frames[0].data == burst.frames[0]);
    }
    return 0;
}
