#include "dsp/hfdl/readings.h"

#include <algorithm>
#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kPaddedRun = 2 * kLanes;

// The power that the uncertain part of any symbol, on any path, adds to a symbol on one path.
class Leakage {
public:
    Leakage(const ChannelModel& model, const Path& path) {
        const int symbols = model.symbols.size(), stride = symbols + 2 * kPadding;
        powers_.resize(model.paths.size() * stride);
        int origin = kPadding;
        for (const Path& other : model.paths) {
            for (int cell = 0; cell < symbols; cell += kCellSymbols) {
                const float power = std::norm(other.gain.at(cell));
                for (int n = cell; n < cell + kCellSymbols; ++n) {
                    powers_[origin + n] = model.symbols.variance[n] * power;
                }
            }
            const double lead = path.timing.delay - other.timing.delay;
            const int reach = &other == &path ? 0 : kOverlapReach;
            const int nearest = static_cast<int>(std::lround(lead));
            for (int lag = nearest - reach; lag <= nearest + reach; ++lag) {
                const float overlap = pulse_overlap(lead - lag);
                terms_.push_back({origin + lag, overlap * overlap});
            }
            origin += stride;
        }
    }

    Floats from(int symbol) const {
        Floats sum{};
        for (const auto& [origin, share] : terms_) sum += share * load(&powers_[origin + symbol]);
        return sum;
    }

private:
    static constexpr int kPadding = 2 * (kLongestDelay + 1) + kOverlapReach + kLanes;
    std::vector<float> powers_;  // path after path, with zeros between
    std::vector<std::pair<int, float>> terms_;
};

}  // namespace

AEROMODEM_VECTORISED std::vector<Reading> read_path(const ChannelModel& model, const Path& path) {
    const Leakage leakage(model, path);
    const Beliefs& symbols = model.symbols;
    std::vector<Reading> readings;
    readings.reserve(symbols.runs.size() * kProbeLength / kCellSymbols);
    for (const int run : symbols.runs) {
        const double position = path.timing.run_position(run, kProbeLength, symbols.size());
        Sample residuals[kPaddedRun], slopes[kPaddedRun];
        matched_filter().read(model.residual, position, 2, residuals);
        matched_filter_slope().read(model.residual, position, 2, slopes);
        float leaks[kPaddedRun], weights[kPaddedRun];
        for (int i = 0; i < kPaddedRun; i += kLanes) {
            const Floats leak = leakage.from(run + i);
            store(&leaks[i], leak);
            store(&weights[i], 1 / (static_cast<float>(model.noise) + leak));
        }
        for (int cell = 0; cell < kProbeLength; cell += kCellSymbols) {
            Reading sum{};
            sum.symbol = run + cell + kCellSymbols / 2;
            for (int i = cell; i < cell + kCellSymbols; ++i) {
                const Sample mean = symbols.mean[run + i], weighted = weights[i] * std::conj(mean);
                const Sample residual = weighted * residuals[i];
                sum.weight += weights[i] * std::norm(mean);
                sum.residual += residual;
                sum.slope += weighted * slopes[i];
                if (symbols.variance[run + i] > 0) continue;
                sum.noise_weight += weights[i] * weights[i];
                sum.noise_residual += weights[i] * residual;
                sum.noise_excess += weights[i] * weights[i] * (std::norm(residuals[i]) - leaks[i]);
            }
            readings.push_back(sum);
        }
    }
    return readings;
}

}  // namespace aeromodem::hfdl
