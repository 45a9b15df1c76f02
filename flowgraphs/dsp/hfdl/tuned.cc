#include "dsp/hfdl/tuned.h"

#include <cmath>

#include "dsp/oscillator.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// Twice over, so that any shift can be read straight through.
constexpr auto chips_of(std::string_view sequence) {
    std::array<float, 2 * kSequenceLength> chips{};
    for (size_t k = 0; k < chips.size(); ++k) {
        chips[k] = sequence[k % kSequenceLength] == '1' ? -1 : 1;
    }
    return chips;
}

constexpr auto kChipsA = chips_of(kSequenceA), kChipsM = chips_of(kSequenceM);

}  // namespace

Planes::Planes(std::span<const Sample> filtered, int origin)
    : length_(filtered.size() / 2), origin_(origin), values_(4 * length_ + 1) {
    const auto* parts = reinterpret_cast<const float*>(filtered.data());
    for (int n = 0; n < length_; ++n) {
        for (int plane = 0; plane < 4; ++plane) values_[plane * length_ + n] = parts[4 * n + plane];
    }
}

Tuned::Tuned(const Planes& signal, double offset_hz) : signal_(signal) {
    Oscillator mixer(-2 * kPi * offset_hz / kSymbolRate);
    for (int k = 0; k < kSequenceLength; ++k) {
        const Sample phasor = mixer.next();
        mixer_i_[k] = phasor.real();
        mixer_q_[k] = phasor.imag();
    }
}

AEROMODEM_VECTORISED Sample Tuned::correlate(int position, const float* chips) const {
    const float *heard_i = signal_.i(position), *heard_q = signal_.q(position);
    Floats sum_i{}, sum_q{}, energies{};
    for (int k = 0; k < kSequenceLength; k += kLanes) {
        const Floats i = load(heard_i + k), q = load(heard_q + k);
        const Floats cos = load(&mixer_i_[k]), sin = load(&mixer_q_[k]);
        const Floats mixed_i = i * cos - q * sin, mixed_q = i * sin + q * cos;
        sum_i += mixed_i * load(chips + k);
        sum_q += mixed_q * load(chips + k);
        energies += mixed_i * mixed_i + mixed_q * mixed_q;
    }
    const float energy = sum_of_lanes(energies);
    return energy > 0 ? Sample(sum_of_lanes(sum_i), sum_of_lanes(sum_q)) / std::sqrt(energy) : 0;
}

Sample Tuned::correlate_a(int position) const { return correlate(position, kChipsA.data()); }

float Tuned::score_m1(int position, const Mode& mode) const {
    return std::norm(correlate(position, &kChipsM[mode.m1_shift]));
}

}  // namespace aeromodem::hfdl
