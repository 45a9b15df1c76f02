// With H the channel, V the symbols' variances and N the noise, a block's posterior covariance is
// V^½·C·V^½, where C is the inverse of I + V^½·HᴴH·V^½ / N. HᴴH is banded by the delay spread.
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
        float deviations[kBlockLength];
        Samples pull(kBlockLength);
        for (int i = 0; i < kBlockLength; ++i) {
            deviations[i] = std::sqrt(std::max(kLeastVariance, model_.symbols.variance[first + i]));
            pull[i] = usable(combine_paths(first + i)) * (deviations[i] / noise_);
        }
        const BandMatrix<Sample> matrix = precision(first, deviations);
        const Samples correction = matrix.solve(std::move(pull));
        const std::vector<float> left = matrix.inverse_diagonal();
        for (int i = 0; i < kBlockLength; ++i) {
            const Sample own = model_.symbols.mean[first + i] * ((1 - left[i]) / deviations[i]);
            evidence[i] = (correction[i] + own) / (deviations[i] * left[i] * (is_real_ ? 2 : 1));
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
    Sample usable(Sample value) const { return is_real_ ? value.real() : value; }

    Sample combine_paths(int symbol) const {
        Sample sum = 0;
        for (const Path& path : model_.paths) {
            const double position = path.timing.position(symbol, model_.symbols.size());
            sum += std::conj(path.gain.at(symbol)) * pulse_.at(model_.residual, position);
        }
        return sum;
    }

    BandMatrix<Sample> precision(int first, const float* deviations) const {
        BandMatrix<Sample> matrix(kBlockLength, band_);
        std::vector<std::array<Sample, kBlockLength>> gains(model_.paths.size());
        for (size_t path = 0; path < gains.size(); ++path) {
            for (int i = 0; i < kBlockLength; ++i) {
                gains[path][i] = model_.paths[path].gain.at(first + i) * deviations[i];
            }
        }
        for (const auto& [read, sent, lag, overlap] : couplings_) {
            const float scale = overlap / noise_;
            for (int i = 0; i + lag < kBlockLength; ++i) {
                matrix.column(i)[lag] +=
                    usable(std::conj(gains[read][i + lag]) * gains[sent][i]) * scale;
            }
        }
        for (int i = 0; i < kBlockLength; ++i) matrix.column(i)[0] += 1;
        matrix.factorise(1);
        return matrix;
    }

    const Interpolator& pulse_ = matched_filter();
    const ChannelModel& model_;
    const bool is_real_;
    const float noise_;
    std::vector<Coupling> couplings_;
    int band_ = 0;
};

}  // namespace

AEROMODEM_VECTORISED Evidence equalise(const ChannelModel& model, const Mode& mode) {
    const BlockEqualiser equaliser(model, mode);
    Evidence evidence(mode.data_symbols());
    for (int i = 0; i < mode.data_symbols(); i += kBlockLength) {
        equaliser.equalise(data_position(i) - kFirstModelled, &evidence[i]);
    }
    return evidence;
}

}  // namespace aeromodem::hfdl
