#include "dsp/hfdl/correlator.h"

#include <fftw3.h>

#include <algorithm>

#include "dsp/oscillator.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// Half the width of A's main lobe apart, out to ±81 Hz.
constexpr int kOffsets = 24;
constexpr double kOffsetStepHz = kSymbolRate / kSequenceLength / 2;
constexpr int kLags = kScanSamples - kSequenceSamples;
// Of the stretch's energy. Keeps the transform's rounding from scoring in digital silence.
constexpr double kEnergyFloor = 1e-11;

double offset_hz(int index) { return (index - (kOffsets - 1) / 2.0) * kOffsetStepHz; }

struct alignas(64) Block : std::array<Sample, kScanSamples> {
    fftwf_complex* for_fftw() { return reinterpret_cast<fftwf_complex*>(data()); }
};

// GNU Radio's FFT class times several algorithms and takes the fastest, so its rounding differs
// from run to run. An estimated plan is always the same.
template <int kSign>
void transform(Block& in, Block& out) {
    static const fftwf_plan plan = [&] {
        fftwf_make_planner_thread_safe();
        return fftwf_plan_dft_1d(kScanSamples, in.for_fftw(), out.for_fftw(), kSign, FFTW_ESTIMATE);
    }();
    fftwf_execute_dft(plan, in.for_fftw(), out.for_fftw());
}

// The spectrum of A at each offset.
std::vector<Block> make_templates() {
    std::vector<Block> templates(kOffsets);
    for (int index = 0; index < kOffsets; ++index) {
        Block sequence{};
        Oscillator carrier(2 * kPi * offset_hz(index) / kSymbolRate);
        for (int k = 0; k < kSequenceLength; ++k) {
            sequence[2 * k] = carrier.next() * ((kSequenceA[k] == '1' ? -1.f : 1.f) / kScanSamples);
        }
        transform<FFTW_FORWARD>(sequence, templates[index]);
    }
    return templates;
}

// For each lag, one over the energy of the 127 symbols that start there.
std::vector<float> inverse_energies(const Sample* filtered) {
    std::vector<double> sums(kScanSamples + 2);
    for (int i = 0; i < kScanSamples; ++i) sums[i + 2] = sums[i] + std::norm(filtered[i]);
    const double floor = kEnergyFloor * (sums.back() + 1);
    std::vector<float> inverses(kLags);
    for (int i = 0; i < kLags; ++i)
        inverses[i] = 1 / (sums[i + kSequenceSamples] - sums[i] + floor);
    return inverses;
}

}  // namespace

AEROMODEM_VECTORISED Matches scan_for_a(const Sample* filtered) {
    static const std::vector<Block> templates = make_templates();
    const std::vector<float> inverses = inverse_energies(filtered);
    Block in, spectrum, out;
    std::copy_n(filtered, kScanSamples, in.begin());
    transform<FFTW_FORWARD>(in, spectrum);

    std::array<float, kLags> single;
    Matches best{std::vector<float>(kScanPositions), std::vector<float>(kScanPositions)};
    for (int index = 0; index < kOffsets; ++index) {
        for (int i = 0; i < kScanSamples; i += kLanes / 2) {
            const Floats heard = load(&spectrum[i]), known = load(&templates[index][i]);
            store(&in[i], times_conjugate(heard, known));
        }
        transform<FFTW_BACKWARD>(in, out);
        for (int i = 0; i < kLags; ++i) single[i] = std::norm(out[i]) * inverses[i];
        const float offset = offset_hz(index);
        float *scores = best.scores.data(), *offsets_hz = best.offsets_hz.data();
        for (int i = 0; i < kScanPositions; ++i) {
            const float score = single[i] + single[i + kSequenceSamples];
            const float old_score = scores[i], old_offset = offsets_hz[i];
            scores[i] = std::max(old_score, score);
            offsets_hz[i] = score > old_score ? offset : old_offset;
        }
    }
    return best;
}

}  // namespace aeromodem::hfdl
