#include "dsp/vdl2/dc_remover.h"

#include "dsp/vdl2/filters.h"

namespace aeromodem::vdl2 {
namespace {

// A squared distance, in variances, that chance reaches about once in a million stretches.
constexpr double kSignificant = 16;
constexpr double kForgetting = 1.01;

}  // namespace

void DcRemover::remove(std::span<Sample> stretch) {
    std::complex<double> sum;
    double energy = 0;
    for (const std::complex<double> sample : stretch) {
        sum += sample;
        energy += std::norm(sample);
    }
    const double count = stretch.size();
    const std::complex<double> mean = sum / count;
    const double spread = std::max(0.0, energy / count - std::norm(mean));
    const double mean_variance = spread * kSamplesPerSymbol / count;

    variance_ *= kForgetting;
    const double both = variance_ + mean_variance;
    if (std::isfinite(both) && std::norm(mean - offset_) < kSignificant * both) {
        offset_ += (mean - offset_) * (variance_ / both);
        variance_ *= mean_variance / both;
    } else {
        offset_ = mean;
        variance_ = mean_variance;
    }
    // An offset that may be chance is left in, since taking it out would only add noise.
    if (std::norm(offset_) <= kSignificant * variance_) return;
    for (Sample& sample : stretch) sample -= Sample(offset_);
}

}  // namespace aeromodem::vdl2
