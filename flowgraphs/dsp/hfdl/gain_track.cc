// A process with a Gaussian Doppler spectrum is a row of Gaussian bumps with independent heights.
// Fitting the heights is the Wiener filter, and takes time linear in the burst's length.
#include "dsp/hfdl/gain_track.h"

#include <array>
#include <cmath>

#include "dsp/hfdl/band_matrix.h"
#include "dsp/hfdl/format.h"
#include "dsp/interpolator.h"
#include "dsp/oscillator.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr std::array<double, 10> kSpreadsHz{0.02, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32};
constexpr double kCellS = kCellSymbols / kSymbolRate;
constexpr int kBumps = 8;  // that reach one cell; they stand one standard deviation apart
constexpr double kLeastPower = 1e-6;

double bump(double distance) { return std::exp(-distance * distance / 2) / std::pow(kPi, 0.25); }

double bumps_per_cell(double spread_hz) { return kCellS * std::sqrt(2.0) * kPi * spread_hz; }

using Four = double __attribute__((vector_size(32), aligned(8)));
constexpr int kHalf = kBumps / 2;

// The heights of the bumps that reach one cell after another. Their squares sum to 1.
//
// At x beyond a bump, the one d before it has bump(d) · exp(−x²/2) · exp(−d·x). As x moves on, each
// factor changes by multiplying, which is faster than fetching a table from memory.
class Basis {
public:
    explicit Basis(double pace)
        : pace_(pace),
          ratio_(std::exp(-pace * pace / 2)),
          bend_(ratio_ * ratio_),
          ratio_back_(std::exp(pace)) {
        for (int i = 0; i < kBumps; ++i) {
            const double before = kHalf - 1 - i;
            tilted_[i / kHalf][i % kHalf] = bump(before);
            onward_[i / kHalf][i % kHalf] = std::exp(-before * pace);
            back_[i / kHalf][i % kHalf] = std::exp(before);
        }
    }

    // Never backwards.
    void move_to(int cell) {
        for (; cell_ < cell; ++cell_) {
            common_ *= ratio_;
            ratio_ *= bend_;
            for (int half = 0; half < 2; ++half) tilted_[half] *= onward_[half];
        }
        for (; first_ + 1 <= cell * pace_; ++first_) {  // x falls by 1
            common_ *= tilted_[1][0] / tilted_[0][kHalf - 1];
            ratio_ *= ratio_back_;
            for (int half = 0; half < 2; ++half) tilted_[half] *= back_[half];
        }
    }

    int first() const { return first_; }
    Four heights(int half) const { return common_ * tilted_[half]; }

private:
    const double pace_;  // bumps a cell
    int cell_ = 0, first_ = 0;
    double common_ = 1, ratio_;
    const double bend_, ratio_back_;
    Four tilted_[2]{}, onward_[2]{}, back_[2]{};
};

using Observations = std::span<const GainObservation>;

struct Fit {
    int spread_index;
    BandMatrix<double> precision;
    std::vector<std::complex<double>> heights;
    double support;
};

// Two bumps multiplied are one bump midway between them, scaled by how far apart they stand. So the
// products of neighbours give those of all the others.
const auto kScaleByDistance = [] {
    std::array<double, kBumps> scales;
    for (int apart = 0; apart < kBumps; ++apart) {
        scales[apart] = std::exp((apart % 2 - apart * apart) / 4.0);
    }
    return scales;
}();

// Adds to the normal equations the first observations, which share their bumps. Gives the others.
Observations add_cells(Observations seen, Basis& basis, BandMatrix<double>& precision,
                       std::vector<std::complex<double>>& pull) {
    basis.move_to(seen[0].cell);
    const int first = basis.first();
    Four products[2][2]{}, pull_i[2]{}, pull_q[2]{};  // of each bump with itself, and with the next
    for (; !seen.empty(); seen = seen.subspan(1)) {
        basis.move_to(seen[0].cell);
        if (basis.first() != first) break;
        const Four heights[]{basis.heights(0), basis.heights(1), {}};
#pragma GCC unroll 2
        for (int half = 0; half < 2; ++half) {
            const Four four = heights[half], weighted = four * double{seen[0].weight};
            pull_i[half] += four * double{seen[0].weighted.real()};
            pull_q[half] += four * double{seen[0].weighted.imag()};
            products[0][half] += four * weighted;
            products[1][half] +=
                __builtin_shufflevector(four, heights[half + 1], 1, 2, 3, 4) * weighted;
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kBumps; ++i) {
        pull[first + i] += std::complex(pull_i[i / kHalf][i % kHalf], pull_q[i / kHalf][i % kHalf]);
        double* column = precision.column(first + i);
#pragma GCC unroll 8
        for (int apart = 0; i + apart < kBumps; ++apart) {
            const int middle = i + apart / 2;
            column[apart] +=
                kScaleByDistance[apart] * products[apart % 2][middle / kHalf][middle % kHalf];
        }
    }
    return seen;
}

AEROMODEM_WIDE Fit fit_bumps(Observations seen, int cells, int spread_index, double power) {
    const double pace = bumps_per_cell(kSpreadsHz[spread_index]);
    const int bumps = static_cast<int>((cells - 1) * pace) + kBumps;
    Basis basis(pace);
    BandMatrix<double> precision(bumps, kBumps - 1);
    std::vector<std::complex<double>> pull(bumps);
    while (!seen.empty()) seen = add_cells(seen, basis, precision, pull);
    for (int i = 0; i < bumps; ++i) precision.column(i)[0] += 1 / power;
    precision.factorise(1 / power);

    std::vector<std::complex<double>> heights = precision.solve(pull);
    double support = -precision.log_determinant() - bumps * std::log(power);
    for (int i = 0; i < bumps; ++i) support += std::real(std::conj(pull[i]) * heights[i]);
    return {spread_index, std::move(precision), std::move(heights), support};
}

Fit fit_likeliest_spread(Observations seen, int cells, int start, double power) {
    Fit best = fit_bumps(seen, cells, start, power);
    for (int step : {1, -1}) {
        for (int index = start + step; index >= 0 && index < std::ssize(kSpreadsHz);
             index += step) {
            Fit fit = fit_bumps(seen, cells, index, power);
            if (fit.support <= best.support) break;
            best = std::move(fit);
        }
        if (best.spread_index != start) break;
    }
    return best;
}

// MacKay's update: the heights' energy over the number of them that the data determine.
double likeliest_power(const Fit& fit, double assumed) {
    double energy = 0, determined = 0;
    for (std::complex<double> height : fit.heights) energy += std::norm(height);
    for (double variance : fit.precision.inverse_diagonal()) determined += 1 - variance / assumed;
    return determined > kLeastPower ? std::max(kLeastPower, energy / determined) : kLeastPower;
}

// The sum of each of `one` times the conjugate of its fellow in `other`.
AEROMODEM_VECTORISED Sample inner_product(const Sample* one, const Sample* other, size_t count) {
    Floats four{};
    size_t n = 0;
    for (; n + kLanes / 2 <= count; n += kLanes / 2) {
        four += times_conjugate(load(one + n), load(other + n));
    }
    Sample sum = sum_of_samples(four);
    for (; n < count; ++n) sum += one[n] * std::conj(other[n]);
    return sum;
}

double mean_frequency_hz(const Samples& gains) {
    return std::arg(inner_product(&gains[1], &gains[0], gains.size() - 1)) / (2 * kPi * kCellS);
}

}  // namespace

void GainTrack::fit(std::vector<GainObservation> seen) {
    static const Interpolator bumps(bump, kBumps / 2, 1024);
    const double rad_per_cell = 2 * kPi * shift_hz_ * kCellS;
    Samples tone(gains_.size(), 1);
    rotate(tone, -rad_per_cell);
    for (GainObservation& each : seen) each.weighted *= tone[each.cell];
    const Fit fit = fit_likeliest_spread(seen, gains_.size(), spread_index_, prior_power_);
    bumps.read(Samples(fit.heights.begin(), fit.heights.end()), kBumps / 2 - 1,
               bumps_per_cell(kSpreadsHz[fit.spread_index]), gains_);
    rotate(gains_, rad_per_cell);
    spread_index_ = fit.spread_index;
    support_ = fit.support;
    prior_power_ = likeliest_power(fit, prior_power_);
    shift_hz_ = mean_frequency_hz(gains_);
}

double GainTrack::correlation(const GainTrack& other) const {
    return inner_product(gains_.data(), other.gains_.data(), gains_.size()).real() / gains_.size();
}

double GainTrack::spread_hz() const { return kSpreadsHz[spread_index_]; }

}  // namespace aeromodem::hfdl
