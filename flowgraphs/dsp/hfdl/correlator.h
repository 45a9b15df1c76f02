// Correlates a stretch of signal with the pair of A sequences, at every position and carrier
// offset.
#pragma once

#include <span>

#include "dsp/hfdl/format.h"

namespace aeromodem::hfdl {

constexpr int kSequenceSamples = 2 * kSequenceLength;
constexpr int kScanSamples = 2048;
constexpr int kScanPositions = kScanSamples - 2 * kSequenceSamples;

// A score is the squared correlation over the energy of the symbols that it covers, summed over
// both sequences. Noise at any level averages 2, and a perfect match gives 254.
struct Matches {
    std::array<float, kScanPositions> scores;
    std::array<float, kScanPositions> offsets_hz;
};

// The energy under a sequence, wherever it starts in a row of symbols. It is never 0.
class SequenceEnergies {
public:
    explicit SequenceEnergies(std::span<const Sample> symbols);
    float from(int first) const { return sums_[first + kSequenceLength] - sums_[first] + floor_; }

private:
    std::vector<double> sums_;
    double floor_;
};

// The best match at each position of kScanSamples of matched-filter output.
Matches scan_for_a(const Sample* filtered);

}  // namespace aeromodem::hfdl
