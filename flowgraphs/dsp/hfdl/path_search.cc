// Each run of 15 known symbols is correlated with the residual at every half symbol of delay. A
// path shows as agreement between one run and those before it. Noise and the echoes of unknown data
// add nothing to that on average, though their level differs from delay to delay.
#include "dsp/hfdl/path_search.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/baseband.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kDelays = 4 * kLongestDelay + 1;
constexpr double kLeastSignificance = 5;  // standard deviations
constexpr double kLeastShare = 0.002;     // of the power on the paths so far
constexpr double kLeastSeparation = 0.4;  // symbols; closer paths act as one
constexpr double kLeastSpreadHz = 0.5;    // a new path may fade though the first is steady

struct Agreement {
    Sample memory = 0;
    float sum = 0;
    // What these two would vary by if the samples held no copy of the known symbols.
    float memory_variance = 0;
    float variance = 0;

    void add(Sample correlation, float energy, Sample carry) {
        sum += std::real(correlation * std::conj(memory));
        variance += energy * memory_variance / 2;
        memory = (memory + correlation) * carry;
        memory_variance = (memory_variance + energy) * std::norm(carry);
    }
};

double delay_of(int index) { return index / 2.0 - kLongestDelay; }

// The matched filter's output at each half symbol, from the earliest delay of the first symbol.
Samples filter_residual(const ChannelModel& model, double drift) {
    const int symbols = model.symbols.size();
    Samples filtered(2 * (symbols + 2 * kLongestDelay), 0);
    const double first = Timing{0, drift}.position(-kLongestDelay, symbols);
    matched_filter().read(model.residual, first, 1 + drift, filtered);
    return filtered;
}

bool is_free(const ChannelModel& model, double delay) {
    return std::all_of(model.paths.begin(), model.paths.end(), [&](const Path& path) {
        return std::abs(path.timing.delay - delay) >= kLeastSeparation;
    });
}

}  // namespace

AEROMODEM_VECTORISED std::optional<Path> find_path(const ChannelModel& model) {
    double best_power = kLeastShare * model.signal_power();
    if (model.noise < best_power / 2) return std::nullopt;  // a missing path counts as noise
    const Path& first = model.paths.front();
    const Samples filtered = filter_residual(model, first.timing.drift);
    const double forgetting_hz = 2 * std::max(kLeastSpreadHz, first.gain.spread_hz());
    const Sample carry(std::exp(std::complex(-forgetting_hz, 2 * kPi * first.gain.shift_hz()) *
                                (kProbeLength / kSymbolRate)));

    std::vector<float> powers(filtered.size());
    for (size_t i = 0; i < powers.size(); ++i) powers[i] = std::norm(filtered[i]);

    std::array<Agreement, kDelays> agreements;
    double memory_of_unit_path = 0, sum_of_unit_path = 0;
    const int symbols = model.symbols.size();
    for (int run = symbols % kProbeLength; run < symbols; run += kProbeLength) {
        std::array<Sample, kDelays> correlations{};
        std::array<float, kDelays> energies{};
        int known = 0;
        for (int n = run; n < run + kProbeLength; ++n) {
            if (model.symbols.variance[n] > 0) continue;
            const float sign = model.symbols.mean[n].real();
            for (int i = 0; i < kDelays; ++i) {
                correlations[i] += sign * filtered[2 * n + i];
                energies[i] += powers[2 * n + i];
            }
            ++known;
        }
        for (int i = 0; i < kDelays; ++i) agreements[i].add(correlations[i], energies[i], carry);
        sum_of_unit_path += known * memory_of_unit_path;
        memory_of_unit_path = (memory_of_unit_path + known) * std::abs(carry);
    }

    std::optional<Path> found;
    for (int i = 0; i < kDelays; ++i) {
        const double power = agreements[i].sum / sum_of_unit_path;
        if (power > best_power && is_free(model, delay_of(i)) &&
            agreements[i].sum > kLeastSignificance * std::sqrt(agreements[i].variance)) {
            best_power = power;
            found = {{delay_of(i), first.timing.drift}, GainTrack(symbols / kCellSymbols, power)};
        }
    }
    return found;
}

}  // namespace aeromodem::hfdl
