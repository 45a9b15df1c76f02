// What goes into a transmitter and what comes out of a receiver, for any waveform.
#pragma once

#include <complex>
#include <cstdint>
#include <numbers>
#include <optional>
#include <vector>

namespace aeromodem {

using Sample = std::complex<float>;
using Samples = std::vector<Sample>;
using Octets = std::vector<std::uint8_t>;
using Bits = std::vector<std::uint8_t>;  // one bit an element, in time order

inline constexpr double kPi = std::numbers::pi;

// One transmission. A waveform with a single mode takes no bit rate and no slots.
struct Burst {
    std::vector<Octets> frames;
    std::optional<int> bit_rate;
    std::optional<int> slots;
};

struct Frame {
    Octets data;
    double time_s = 0;  // start of its burst's first symbol period, from the stream's first sample
    double snr_db = 0;  // estimated, in the waveform's noise bandwidth
    double carrier_offset_hz = 0;
    int corrections = 0;  // what error correction changed in its burst, in the waveform's own unit
    std::optional<int> bit_rate;
    std::optional<int> slots;
    bool intact = true;  // every checksum inside it holds too
};

}  // namespace aeromodem
