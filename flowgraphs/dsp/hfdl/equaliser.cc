// With H the channel, V the symbols' variances and N the noise, a block's posterior covariance is
// V^½·C·V^½, where C is the inverse of I + V^½·HᴴH·V^½ / N. HᴴH is banded by the delay spread.
// The blocks are independent, so eight are equalised at once, one in each lane.
#include "dsp/hfdl/equaliser.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/band_matrix.h"
#include "dsp/hfdl/baseband.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr float kLeastVariance = 0.01f;
// Es/N0 is taken as 25 dB at most, which keeps the matrix well away from singular.
constexpr double kLeastNoiseShare = 0.003;
static_assert(kModes.front().blocks() % kLanes == 0 && kModes.back().blocks() % kLanes == 0);

using Complex = std::complex<Lanes>;
using Deviations = std::array<Lanes, kBlockLength>;
using Gains = std::array<Complex, kBlockLength>;

Complex gather(const auto& of_lane) {
    Lanes i, q;
    for (int lane = 0; lane < kLanes; ++lane) {
        const Sample value = of_lane(lane);
        i.each[lane] = value.real();
        q.each[lane] = value.imag();
    }
    return {i, q};
}

// One term of HᴴH: how much of a symbol on one path is read `lag` symbols later on another.
struct Coupling {
    size_t read_path, sent_path;
    int lag;
    float overlap;
};

class BlockEqualiser {
public:
    BlockEqualiser(const ChannelModel& model, const Mode& mode)
        : model_(model),
          is_real_(mode.bits_per_symbol == 1),
          noise_(std::max(model.noise, kLeastNoiseShare * model.signal_power()) /
                 (is_real_ ? 2 : 1)) {
        for (size_t read = 0; read < model.paths.size(); ++read) {
            for (size_t sent = 0; sent < model.paths.size(); ++sent) couple(read, sent);
        }
    }

    void equalise(int first, Sample* evidence) const {
        const Deviations deviations = deviations_from(first);
        std::vector<Gains> gains;  // each times its symbol's deviation
        std::vector<Complex> pull(kBlockLength);
        for (const Path& path : model_.paths) {
            gains.push_back(gains_from(first, path, deviations));
            add_pull(first, path, gains.back(), pull);
        }
        const BandMatrix<Complex> matrix = precision(gains);
        const std::vector<Complex> correction = matrix.solve(std::move(pull));
        const std::vector<Lanes> left = matrix.inverse_diagonal();
        for (int i = 0; i < kBlockLength; ++i) {
            const Complex mean = gather(
                [&](int lane) { return model_.symbols.mean[first + lane * kBlockPeriod + i]; });
            const Complex own = mean * ((1 - left[i]) / deviations[i]);
            const Complex seen =
                (correction[i] + own) * ((is_real_ ? 0.5f : 1) / (deviations[i] * left[i]));
            for (int lane = 0; lane < kLanes; ++lane) {
                evidence[lane * kBlockLength + i] = {seen.real().each[lane],
                                                     seen.imag().each[lane]};
            }
        }
    }

private:
    void couple(size_t read, size_t sent) {
        const double lead = model_.paths[read].timing.delay - model_.paths[sent].timing.delay;
        for (int lag = 0; lag < (read == sent ? 1 : kBlockLength); ++lag) {
            if (std::abs(lag + lead) > kOverlapReach) continue;
            couplings_.push_back({read, sent, lag, pulse_overlap(lag + lead)});
            band_ = std::max(band_, lag);
        }
    }

    // BPSK lies on the real axis, so half of the noise and of the echoes can be left out.
    Complex usable(Complex value) const { return is_real_ ? Complex(value.real()) : value; }

    Deviations deviations_from(int first) const {
        Deviations deviations;
        for (int lane = 0; lane < kLanes; ++lane) {
            const float* variances = &model_.symbols.variance[first + lane * kBlockPeriod];
            float roots[kBlockLength];
            for (int i = 0; i < kBlockLength; ++i) {
                roots[i] = std::sqrt(std::max(kLeastVariance, variances[i]));
            }
            for (int i = 0; i < kBlockLength; ++i) deviations[i].each[lane] = roots[i];
        }
        return deviations;
    }

    static Gains gains_from(int first, const Path& path, const Deviations& deviations) {
        Gains gains;
        for (int cell = 0; cell < kBlockLength; cell += kCellSymbols) {
            const Complex gain =
                gather([&](int lane) { return path.gain.at(first + lane * kBlockPeriod + cell); });
            for (int i = cell; i < cell + kCellSymbols; ++i) gains[i] = gain * deviations[i];
        }
        return gains;
    }

    void add_pull(int first, const Path& path, const Gains& gains,
                  std::vector<Complex>& pull) const {
        Sample heard[kLanes][kBlockLength + 2];  // a whole number of vectors
        for (int lane = 0; lane < kLanes; ++lane) {
            const double position = path.timing.run_position(first + lane * kBlockPeriod,
                                                             kBlockLength, model_.symbols.size());
            matched_filter().read(model_.residual, position, 2, heard[lane]);
        }
        for (int i = 0; i < kBlockLength; ++i) {
            const Complex residual = gather([&](int lane) { return heard[lane][i]; });
            pull[i] += usable(std::conj(gains[i]) * residual) * Lanes(1 / noise_);
        }
    }

    BandMatrix<Complex> precision(const std::vector<Gains>& gains) const {
        BandMatrix<Complex> matrix(kBlockLength, band_);
        for (const auto& [read, sent, lag, overlap] : couplings_) {
            const Lanes scale = overlap / noise_;
            for (int i = 0; i + lag < kBlockLength; ++i) {
                matrix.column(i)[lag] +=
                    usable(std::conj(gains[read][i + lag]) * gains[sent][i]) * scale;
            }
        }
        for (int i = 0; i < kBlockLength; ++i) matrix.column(i)[0] += Lanes(1);
        matrix.factorise(1);
        return matrix;
    }

    const ChannelModel& model_;
    const bool is_real_;
    const float noise_;
    std::vector<Coupling> couplings_;
    int band_ = 0;
};

}  // namespace

AEROMODEM_VECTORISED Evidence equalise(const ChannelModel& model, const Mode& mode) {
    const BlockEqualiser equaliser(model, mode);
    Evidence evidence(mode.data_symbols(), 0);
    for (int i = 0; i < mode.data_symbols(); i += kLanes * kBlockLength) {
        equaliser.equalise(data_position(i) - kFirstModelled, &evidence[i]);
    }
    return evidence;
}

}  // namespace aeromodem::hfdl
