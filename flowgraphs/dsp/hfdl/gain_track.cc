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
constexpr int kMostCells = kModes.back().burst_symbols() / kCellSymbols;
constexpr int kBumps = 8;  // that reach one cell; they stand one standard deviation apart
constexpr double kLeastPower = 1e-6;

struct CellBasis {
    int first;
    std::array<double, kBumps> heights;  // their squares sum to 1
};

double bump(double distance) { return std::exp(-distance * distance / 2) / std::pow(kPi, 0.25); }

double bumps_per_cell(double spread_hz) { return kCellS * std::sqrt(2.0) * kPi * spread_hz; }

std::vector<CellBasis> make_basis(double spread_hz) {
    std::vector<CellBasis> basis(kMostCells);
    for (int cell = 0; cell < kMostCells; ++cell) {
        const double place = cell * bumps_per_cell(spread_hz);
        basis[cell].first = static_cast<int>(place);
        for (int i = 0; i < kBumps; ++i) {
            basis[cell].heights[i] = bump(place - basis[cell].first + kBumps / 2 - 1 - i);
        }
    }
    return basis;
}

const std::vector<CellBasis>& basis_for(int spread_index) {
    static const auto bases = [] {
        std::vector<std::vector<CellBasis>> all;
        for (double spread_hz : kSpreadsHz) all.push_back(make_basis(spread_hz));
        return all;
    }();
    return bases[spread_index];
}

struct Fit {
    int spread_index;
    BandMatrix<double> precision;
    std::vector<std::complex<double>> heights;
    double support;
};

// Adds to the normal equations the cells that share their bumps with `cell`. Gives the next cell.
size_t add_cells(const GainObservations& cells, const std::vector<CellBasis>& basis, size_t cell,
                 BandMatrix<double>& precision, std::vector<std::complex<double>>& pull) {
    using Four = double __attribute__((vector_size(32), aligned(8), may_alias));
    constexpr int kHalf = kBumps / 2;
    const int first = basis[cell].first;
    Four products[kBumps][2]{}, pull_i[2]{}, pull_q[2]{};
    for (; cell < cells.weights.size() && basis[cell].first == first; ++cell) {
        if (cells.weights[cell] == 0) continue;
        const auto& heights = basis[cell].heights;
#pragma GCC unroll 2
        for (int half = 0; half < 2; ++half) {
            const Four four = *reinterpret_cast<const Four*>(&heights[kHalf * half]);
            const Four weighted = four * double{cells.weights[cell]};
            pull_i[half] += four * double{cells.weighted[cell].real()};
            pull_q[half] += four * double{cells.weighted[cell].imag()};
#pragma GCC unroll 8
            for (int i = 0; i < kHalf * (half + 1); ++i) products[i][half] += heights[i] * weighted;
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kBumps; ++i) {
        pull[first + i] += std::complex(pull_i[i / kHalf][i % kHalf], pull_q[i / kHalf][i % kHalf]);
        double* column = precision.column(first + i);
#pragma GCC unroll 8
        for (int j = i; j < kBumps; ++j) column[j - i] += products[i][j / kHalf][j % kHalf];
    }
    return cell;
}

AEROMODEM_VECTORISED Fit fit_bumps(const GainObservations& cells, int spread_index, double power) {
    const std::vector<CellBasis>& basis = basis_for(spread_index);
    const int bumps = basis[cells.weights.size() - 1].first + kBumps;
    BandMatrix<double> precision(bumps, kBumps - 1);
    std::vector<std::complex<double>> pull(bumps);
    for (size_t cell = 0; cell < cells.weights.size();) {
        cell = add_cells(cells, basis, cell, precision, pull);
    }
    for (int i = 0; i < bumps; ++i) precision.column(i)[0] += 1 / power;
    precision.factorise(1 / power);

    std::vector<std::complex<double>> heights = precision.solve(pull);
    double support = -precision.log_determinant() - bumps * std::log(power);
    for (int i = 0; i < bumps; ++i) support += std::real(std::conj(pull[i]) * heights[i]);
    return {spread_index, std::move(precision), std::move(heights), support};
}

Fit fit_likeliest_spread(const GainObservations& cells, int start, double power) {
    Fit best = fit_bumps(cells, start, power);
    for (int step : {1, -1}) {
        for (int index = start + step; index >= 0 && index < std::ssize(kSpreadsHz);
             index += step) {
            Fit fit = fit_bumps(cells, index, power);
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

void GainTrack::fit(GainObservations cells) {
    static const Interpolator bumps(bump, kBumps / 2, 1024);
    const double rad_per_cell = 2 * kPi * shift_hz_ * kCellS;
    rotate(cells.weighted, -rad_per_cell);
    const Fit fit = fit_likeliest_spread(cells, spread_index_, prior_power_);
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
