#include "dsp/hfdl/readings.h"

#include <algorithm>
#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// The power that the uncertain part of any symbol, on any path, adds to a symbol on one path.
class Leakage {
public:
    Leakage(const ChannelModel& model, const Path& path) {
        const int symbols = model.symbols.size(), stride = symbols + 2 * kPadding;
        powers_.resize(model.paths.size() * stride);
        int origin = kPadding;
        for (const Path& other : model.paths) {
            const float* variances = model.symbols.variance.data();
            float* powers = &powers_[origin];
            int n = 0;
            // A vector reaches beyond its cell, and the next cell overwrites that part.
            for (; n + kLanes <= symbols; n += kCellSymbols) {
                store(powers + n, load(variances + n) * std::norm(other.gain.at(n)));
            }
            for (; n < symbols; ++n) powers[n] = variances[n] * std::norm(other.gain.at(n));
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

// Four of the lanes, each twice: for I and for Q.
Floats doubled(Floats lanes, bool upper) {
    return upper ? __builtin_shufflevector(lanes, lanes, 4, 4, 5, 5, 6, 6, 7, 7)
                 : __builtin_shufflevector(lanes, lanes, 0, 0, 1, 1, 2, 2, 3, 3);
}

// From four quantities, each of four samples, to four samples' quantities.
void transpose(const Floats (&from)[4], Floats* to) {
    const auto even = [](Floats a, Floats b) {
        return __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
    };
    const auto odd = [](Floats a, Floats b) {
        return __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
    };
    const Floats low[]{even(from[0], from[1]), odd(from[0], from[1])};
    const Floats high[]{even(from[2], from[3]), odd(from[2], from[3])};
    for (int i = 0; i < 2; ++i) {
        to[i] = __builtin_shufflevector(low[i], high[i], 0, 1, 2, 3, 8, 9, 10, 11);
        to[i + 2] = __builtin_shufflevector(low[i], high[i], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

}  // namespace

AEROMODEM_WIDE Readings read_path(const ChannelModel& model, const Path& path) {
    const Leakage leakage(model, path);
    const Beliefs& symbols = model.symbols;
    const Interpolator &filter = matched_filter(), &slope_filter = matched_filter_slope();
    const float noise = model.noise;
    Readings readings{std::vector<Reading>(symbols.runs.size() * kProbeLength / kCellSymbols), 0};
    Reading* next = readings.cells.data();
    Sample residuals[kProbeLength + 1], slopes[kProbeLength + 1];  // as many as filter fastest
    for (const int run : symbols.runs) {
        const double position = path.timing.run_position(run, kProbeLength, symbols.size());
        filter.read(model.residual, position, 2, residuals);
        slope_filter.read(model.residual, position, 2, slopes);

        // For each symbol, the fields of Reading::Sums. Two vectors of eight symbols cover the
        // run, and share the middle one.
        static_assert(sizeof(Reading::Sums) == sizeof(Floats) && kProbeLength == 2 * kLanes - 1);
        Floats terms[kProbeLength], excess{};
#pragma GCC unroll 2
        for (int eight = 0; eight < kProbeLength - 1; eight += kLanes - 1) {
            const Floats leaks = leakage.from(run + eight), weights = 1 / (noise + leaks);
            Floats sure_weights = load(&symbols.variance[run + eight]) > 0 ? 0 : weights;
            if (eight == 0) sure_weights[kLanes - 1] = 0;
#pragma GCC unroll 2
            for (const bool upper : {false, true}) {
                const int i = eight + 4 * upper;
                const Floats mean = load(&symbols.mean[run + i]), heard = load(&residuals[i]);
                const Floats weighted = doubled(weights, upper) * mean;
                const Floats sure = doubled(sure_weights, upper), parts = weighted * mean;
                const Floats residual = times_conjugate(heard, weighted);
                const Floats weight =
                    parts + __builtin_shufflevector(parts, parts, 1, 0, 3, 2, 5, 4, 7, 6);
                transpose({residual, times_conjugate(load(&slopes[i]), weighted), sure * residual,
                           __builtin_shufflevector(weight, sure * sure, 0, 9, 2, 11, 4, 13, 6, 15)},
                          &terms[i]);
                excess += sure * sure * (heard * heard - 0.5f * doubled(leaks, upper));
            }
        }
        readings.noise_excess += sum_of_lanes(excess);
#pragma GCC unroll 3
        for (int cell = 0; cell < kProbeLength; cell += kCellSymbols, ++next) {
            const Floats* of = &terms[cell];
            next->symbol = run + cell + kCellSymbols / 2;
            store(&next->sums, of[0] + of[1] + of[2] + of[3] + of[4]);
        }
    }
    return readings;
}

}  // namespace aeromodem::hfdl
