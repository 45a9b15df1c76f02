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
      total_(std::lround((symbols_.size() + 2 * pulse_.half_span()) / symbols_per_sample_)) {}

AEROMODEM_VECTORISED std::size_t Modulator::fill(std::span<Sample> out) {
    const std::size_t count = std::min(out.size(), remaining());
    const double first_centre = pulse_.half_span() + 0.5;  // a symbol peaks in mid-period
    for (Sample& sample : out.first(count)) {
        sample = pulse_.at(symbols_, next_++ * symbols_per_sample_ - first_centre);
    }
    return count;
}

}  // namespace aeromodem
