#include "dsp/hfdl/channel_model.h"

#include "dsp/hfdl/baseband.h"
#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

// Adds the pulses of a run of symbols. They overlap, so they are summed in registers first.
void add_run(Samples& signal, double position, const Sample (&values)[kProbeLength]) {
    constexpr int kPulse = kFilterReach / 2;  // in vectors, each of which spans two symbols
    const Interpolator::Window window = matched_filter().window(position);
    const float* taps = matched_filter().taps(window);
    Floats even[kPulse + 1]{}, odd[kPulse + 1];
    for (int i = 0; i < kPulse; ++i) even[i] = load(taps + kLanes * i);
    for (int i = 0; i <= kPulse; ++i) {
        odd[i] =
            __builtin_shufflevector(even[i ? i - 1 : kPulse], even[i], 4, 5, 6, 7, 8, 9, 10, 11);
    }
    Floats sums[kProbeLength / 2 + kPulse]{};
#pragma GCC unroll 15
    for (int n = 0; n < kProbeLength; ++n) {
        const float i = values[n].real(), q = values[n].imag();
        const Floats value{i, q, i, q, i, q, i, q};
#pragma GCC unroll 7
        for (int k = 0; k < kPulse + n % 2; ++k) sums[n / 2 + k] += value * (n % 2 ? odd : even)[k];
    }
    Sample* out = &signal[window.first];
    for (const Floats& sum : sums) {
        store(out, load(out) + sum);
        out += kLanes / 2;
    }
}

void add_copy(ChannelModel& model, Timing timing, const auto& gain_at) {
    for (const int run : model.symbols.runs) {
        Sample values[kProbeLength];
        for (int cell = 0; cell < kProbeLength; cell += kCellSymbols) {
            const Sample gain = gain_at(run + cell);
            for (int i = cell; i < cell + kCellSymbols; ++i) {
                values[i] = model.symbols.mean[run + i] * gain;
            }
        }
        add_run(model.residual, timing.run_position(run, kProbeLength, model.symbols.size()),
                values);
    }
}

}  // namespace

double ChannelModel::signal_power() const {
    double power = 0;
    for (const Path& one : paths) {
        for (const Path& other : paths) {
            power += pulse_overlap(one.timing.delay - other.timing.delay) *
                     one.gain.correlation(other.gain);
        }
    }
    return power;
}

AEROMODEM_VECTORISED void add_to_residual(ChannelModel& model, const Path& path, float scale) {
    add_copy(model, path.timing, [&](int n) { return scale * path.gain.at(n); });
}

AEROMODEM_VECTORISED void change_gain(ChannelModel& model, Path& path, GainTrack gain) {
    add_copy(model, path.timing, [&](int n) { return path.gain.at(n) - gain.at(n); });
    path.gain = std::move(gain);
}

void believe(ChannelModel& model, Beliefs symbols) {
    for (const Path& path : model.paths) add_to_residual(model, path, 1);
    model.symbols = std::move(symbols);
    for (const Path& path : model.paths) add_to_residual(model, path, -1);
}

}  // namespace aeromodem::hfdl
