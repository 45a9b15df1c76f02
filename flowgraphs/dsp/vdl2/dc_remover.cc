#include "dsp/vdl2/dc_remover.h"

#include "dsp/vdl2/filters.h"
#include "dsp/vectors.h"

namespace aeromodem::vdl2 {
namespace {

// Squared distances, in variances. A burst's own symbols reach the first by chance about once in a
// million stretches, and taking that mean out would lose the burst. So starting again needs it in
// two stretches running, or else the second distance, which is beyond chance.
constexpr double kSignificant = 16;
constexpr double kCertain = 48;
constexpr double kForgetting = 1.01;

}  // namespace

AEROMODEM_VECTORISED void DcRemover::remove(std::span<Sample> stretch) {
    // Measured from the first sample, so that a large offset costs the spread no precision.
    const float i = stretch[0].real(), q = stretch[0].imag();
    Floats sums{}, energies{};
    for (std::size_t n = 0; n < stretch.size(); n += kLanes / 2) {
        const Floats four = load(&stretch[n]) - Floats{i, q, i, q, i, q, i, q};
        sums += four;
        energies += four * four;
    }
    const double count = stretch.size();
    const auto from_first = std::complex<double>(sum_of_samples(sums)) / count;
    const auto mean = std::complex<double>(i, q) + from_first;
    const double spread = std::max(0.0, sum_of_lanes(energies) / count - std::norm(from_first));
    const double mean_variance = spread * kSamplesPerSymbol / count;

    variance_ *= kForgetting;
    const double both = variance_ + mean_variance;
    const double distance = std::norm(mean - offset_);
    if (std::isfinite(both) && distance < (in_doubt_ ? kSignificant : kCertain) * both) {
        in_doubt_ = distance >= kSignificant * both;
        offset_ += (mean - offset_) * (variance_ / both);
        variance_ *= mean_variance / both;
    } else {
        in_doubt_ = false;
        offset_ = mean;
        variance_ = mean_variance;
    }
    // An offset that may be chance is left in, since taking it out would only add noise.
    if (std::norm(offset_) <= kSignificant * variance_) return;
    for (Sample& sample : stretch) sample -= Sample(offset_);
}

}  // namespace aeromodem::vdl2
