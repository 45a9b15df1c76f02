// All that the blocks, the modulator and the channel know of a waveform.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "dsp/interpolator.h"
#include "dsp/types.h"

namespace aeromodem {

// Finds and decodes the bursts in an endless stream, in bounded memory. What it finds does not
// depend on how the stream is cut into calls.
class Receiver {
public:
    virtual ~Receiver() = default;
    // Takes the next samples, which may hold any value, and gives the frames that they complete.
    virtual std::vector<Frame> push(std::span<const Sample> samples) = 0;
    // Ends the stream and gives the frames still held. Nothing may be pushed afterwards.
    virtual std::vector<Frame> finish() = 0;
};

// A linear modulation at complex baseband, centred on 0 Hz.
class Waveform {
public:
    virtual ~Waveform() = default;
    virtual double symbol_rate_hz() const = 0;
    // The rate at which the receiver and the channel work.
    virtual double sample_rate_hz() const = 0;
    // The bandwidth in which this waveform's SNR is stated.
    virtual double noise_bandwidth_hz() const = 0;
    // The transmit pulse against time in symbols, with unit energy.
    virtual const Interpolator& pulse() const = 0;
    // Every symbol of the burst, at unit power. Throws std::invalid_argument, with a message for
    // the user, if the burst cannot be sent.
    virtual Samples symbols(const Burst& burst) const = 0;
    // How many those are, without making them. Throws the same.
    virtual std::size_t symbol_count(const Burst& burst) const = 0;
    virtual std::unique_ptr<Receiver> make_receiver() const = 0;
};

// Throws std::invalid_argument for an unknown name.
std::shared_ptr<Waveform> make_waveform(const std::string& name);

}  // namespace aeromodem
