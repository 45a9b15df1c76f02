#include "dsp/modulator.h"

#include <algorithm>
#include <cmath>

namespace aeromodem {

double pulse_tail_s(const Waveform& waveform) {
    return waveform.pulse().half_span() / waveform.symbol_rate_hz();
}

Modulator::Modulator(const Waveform& waveform, const Burst& burst, double sample_rate_hz)
    : pulse_(waveform.pulse()),
      symbols_(waveform.symbols(burst)),
      symbols_per_sample_(waveform.symbol_rate_hz() / sample_rate_hz),
      total_(std::lround((symbols_.size() + 2 * pulse_.half_span()) / symbols_per_sample_)) {
    // The filter is far faster within its input than over the edges.
    Samples padded(symbols_.size() + 2 * padding(), 0);
    std::ranges::copy(symbols_, padded.begin() + padding());
    symbols_ = std::move(padded);
}

std::size_t Modulator::fill(std::span<Sample> out) {
    const std::size_t count = std::min(out.size(), remaining());
    const double first_centre = pulse_.half_span() + 0.5;  // a symbol peaks in mid-period
    pulse_.read(symbols_, padding() - first_centre, symbols_per_sample_, out.first(count), next_);
    next_ += count;
    return count;
}

}  // namespace aeromodem
