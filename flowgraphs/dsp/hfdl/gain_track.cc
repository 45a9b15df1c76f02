// A process with a Gaussian Doppler spectrum is a row of Gaussian bumps with independent heights.
// Fitting the heights is the Wiener filter, and takes time linear in the burst's length.
#include "dsp/hfdl/gain_track.h"

#include <array>
#include <cmath>

#include "dsp/hfdl/band_matrix.h"
#include "dsp/hfdl/format.h"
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

std::vector<CellBasis> make_basis(double spread_hz) {
    const double bump_s = 1 / (std::sqrt(2.0) * kPi * spread_hz);
    std::vector<CellBasis> basis(kMostCells);
    for (int cell = 0; cell < kMostCells; ++cell) {
        const double place = cell * kCellS / bump_s;
        basis[cell].first = static_cast<int>(place);
        for (int i = 0; i < kBumps; ++i) {
            const double distance = place - basis[cell].first + kBumps / 2 - 1 - i;
            basis[cell].heights[i] = std::exp(-distance * distance / 2) / std::pow(kPi, 0.25);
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

AEROMODEM_VECTORISED Fit fit_bumps(const std::vector<GainObservation>& cells, int spread_index,
                                   double power) {
    const std::vector<CellBasis>& basis = basis_for(spread_index);
    const int bumps = basis[cells.size() - 1].first + kBumps;
    BandMatrix<double> precision(bumps, kBumps - 1);
    std::vector<std::complex<double>> pull(bumps);
    for (size_t cell = 0; cell < cells.size(); ++cell) {
        if (cells[cell].weight == 0) continue;
        const auto [first, heights] = basis[cell];
        for (int i = 0; i < kBumps; ++i) {
            pull[first + i] += heights[i] * std::complex<double>(cells[cell].weighted);
            double* column = precision.column(first + i);
            const double scale = heights[i] * cells[cell].weight;
            for (int j = i; j < kBumps; ++j) column[j - i] += scale * heights[j];
        }
    }
    for (int i = 0; i < bumps; ++i) precision.column(i)[0] += 1 / power;
    precision.factorise(1 / power);

    std::vector<std::complex<double>> heights = precision.solve(pull);
    double support = -precision.log_determinant() - bumps * std::log(power);
    for (int i = 0; i < bumps; ++i) support += std::real(std::conj(pull[i]) * heights[i]);
    return {spread_index, std::move(precision), std::move(heights), support};
}

Fit fit_likeliest_spread(const std::vector<GainObservation>& cells, int start, double power) {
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

double mean_frequency_hz(const Samples& gains) {
    std::complex<double> turn = 0;
    for (size_t i = 1; i < gains.size(); ++i) turn += gains[i] * std::conj(gains[i - 1]);
    return std::arg(turn) / (2 * kPi * kCellS);
}

}  // namespace

void GainTrack::fit(const std::vector<GainObservation>& cells) {
    const std::complex<double> turn = std::polar(1.0, 2 * kPi * shift_hz_ * kCellS);
    std::vector<GainObservation> centred = cells;
    std::complex<double> phasor = 1;
    for (GainObservation& cell : centred) {
        cell.weighted *= std::conj(phasor);
        phasor *= turn;
    }

    const Fit fit = fit_likeliest_spread(centred, spread_index_, prior_power_);
    const std::vector<CellBasis>& basis = basis_for(fit.spread_index);
    phasor = 1;
    for (size_t cell = 0; cell < gains_.size(); ++cell, phasor *= turn) {
        std::complex<double> gain = 0;
        for (int i = 0; i < kBumps; ++i) {
            gain += basis[cell].heights[i] * fit.heights[basis[cell].first + i];
        }
        gains_[cell] = gain * phasor;
    }
    spread_index_ = fit.spread_index;
    support_ = fit.support;
    prior_power_ = likeliest_power(fit, prior_power_);
    shift_hz_ = mean_frequency_hz(gains_);
}

double GainTrack::power() const {
    double energy = 0;
    for (Sample gain : gains_) energy += std::norm(gain);
    return energy / gains_.size();
}

double GainTrack::spread_hz() const { return kSpreadsHz[spread_index_]; }

}  // namespace aeromodem::hfdl
