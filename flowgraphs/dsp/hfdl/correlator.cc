#include "dsp/hfdl/correlator.h"

#include <fftw3.h>

#include <algorithm>
#include <bit>

#include "dsp/oscillator.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// Half the width of A's main lobe apart, out to ±81 Hz.
constexpr int kOffsets = 24;
constexpr double kOffsetStepHz = kSymbolRate / kSequenceLength / 2;
// The even and the odd samples are scanned apart, each as a row of symbols.
constexpr int kScanSymbols = kScanSamples / 2;
constexpr int kLags = kScanSymbols - kSequenceLength;
constexpr int kPlaces = kLags - kSequenceLength;
// Of the stretch's energy. Keeps the transform's rounding from scoring in digital silence.
constexpr double kEnergyFloor = 1e-11;

double offset_hz(int index) { return (index - (kOffsets - 1) / 2.0) * kOffsetStepHz; }

struct alignas(64) Block : std::array<Sample, kScanSymbols> {
    fftwf_complex* for_fftw() { return reinterpret_cast<fftwf_complex*>(data()); }
};

// GNU Radio's FFT class times several algorithms and takes the fastest, so its rounding differs
// from run to run. An estimated plan is always the same.
template <int kSign>
void transform(Block& in, Block& out) {
    static const fftwf_plan plan = [&] {
        fftwf_make_planner_thread_safe();
        return fftwf_plan_dft_1d(kScanSymbols, in.for_fftw(), out.for_fftw(), kSign, FFTW_ESTIMATE);
    }();
    fftwf_execute_dft(plan, in.for_fftw(), out.for_fftw());
}

// The conjugate spectrum of A at each offset. Within code for AVX-512, GCC 12 would fuse the
// oscillator's products, whatever it is told.
[[gnu::noinline]] std::vector<Block> make_templates() {
    std::vector<Block> templates(kOffsets);
    for (int index = 0; index < kOffsets; ++index) {
        Block sequence{};
        Oscillator carrier(2 * kPi * offset_hz(index) / kSymbolRate);
        for (int k = 0; k < kSequenceLength; ++k) {
            sequence[k] = carrier.next() * ((kSequenceA[k] == '1' ? -1.f : 1.f) / kScanSymbols);
        }
        transform<FFTW_FORWARD>(sequence, templates[index]);
        for (Sample& bin : templates[index]) bin = std::conj(bin);
    }
    return templates;
}

// A score with the offset that gave it in its lowest bits. Floats that are not negative are in the
// order of their bits, so the largest of these is the best score, with the first of its offsets.
using Ranked = std::int32_t;
constexpr Ranked kOffsetMask = 31;
static_assert(kOffsets <= kOffsetMask + 1);

AEROMODEM_WIDE void scan_symbols(Block& symbols, std::array<Ranked, kPlaces>& best) {
    static const std::vector<Block> templates = make_templates();
    const SequenceEnergies energies(symbols);
    alignas(64) float inverses[kLags], single[kLags];
    for (int i = 0; i < kLags; ++i) inverses[i] = 1 / energies.from(i);
    Block spectrum;
    Block& out = symbols;
    transform<FFTW_FORWARD>(symbols, spectrum);

    // Laid out so that a product takes one shuffle: each real part twice, and each other as −, +.
    alignas(64) float reals[2 * kScanSymbols], imags[2 * kScanSymbols];
    for (int i = 0; i < kScanSymbols; ++i) {
        reals[2 * i] = reals[2 * i + 1] = spectrum[i].real();
        imags[2 * i] = -spectrum[i].imag();
        imags[2 * i + 1] = spectrum[i].imag();
    }
    Block& product = spectrum;
    for (int index = 0; index < kOffsets; ++index) {
        const auto* known = reinterpret_cast<const float*>(templates[index].data());
        auto* parts = reinterpret_cast<float*>(product.data());
        for (int i = 0; i < 2 * kScanSymbols; i += 2) {
            const float real = known[i], imag = known[i + 1];
            parts[i] = real * reals[i] + imag * imags[i];
            parts[i + 1] = imag * reals[i + 1] + real * imags[i + 1];
        }
        transform<FFTW_BACKWARD>(product, out);
        for (int i = 0; i < kLags; ++i) single[i] = std::norm(out[i]) * inverses[i];
        for (int i = 0; i < kPlaces; ++i) {
            const auto score = std::bit_cast<Ranked>(single[i] + single[i + kSequenceLength]);
            best[i] = std::max(best[i], (score | kOffsetMask) ^ index);
        }
    }
}

}  // namespace

SequenceEnergies::SequenceEnergies(std::span<const Sample> symbols) : sums_(symbols.size() + 1) {
    double sum = 0;
    for (std::size_t i = 0; i < symbols.size(); ++i) sums_[i + 1] = sum += std::norm(symbols[i]);
    floor_ = kEnergyFloor * (sum + 1);
}

Matches scan_for_a(const Sample* filtered) {
    Matches matches;
    Block symbols;
    for (int parity = 0; parity < 2; ++parity) {
        for (int i = 0; i < kScanSymbols; ++i) symbols[i] = filtered[2 * i + parity];
        alignas(64) std::array<Ranked, kPlaces> best{};
        scan_symbols(symbols, best);
        for (int i = 0; i < kPlaces; ++i) {
            matches.scores[2 * i + parity] = std::bit_cast<float>(best[i] & ~kOffsetMask);
            matches.offsets_hz[2 * i + parity] = offset_hz(~best[i] & kOffsetMask);
        }
    }
    return matches;
}

}  // namespace aeromodem::hfdl
