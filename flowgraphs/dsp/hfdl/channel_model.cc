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
        const Floats value = four_of(values[n]);
#pragma GCC unroll 7
        for (int k = 0; k < kPulse + n % 2; ++k) sums[n / 2 + k] += value * (n % 2 ? odd : even)[k];
    }
    Sample* out = &signal[window.first];
    for (const Floats& sum : sums) {
        store(out, load(out) + sum);
        out += kLanes / 2;
    }
}

// Adds a copy of the symbols' means, whose gain is `one` less `other`. Either may be missing.
AEROMODEM_WIDE void add_copy(ChannelModel& model, Timing timing, const GainTrack* one,
                             const GainTrack* other) {
    for (const int run : model.symbols.runs) {
        Sample values[kProbeLength];
        for (int cell = 0; cell < kProbeLength; cell += kCellSymbols) {
            const Sample gain =
                (one ? one->at(run + cell) : 0) - (other ? other->at(run + cell) : 0);
            const Sample* means = &model.symbols.mean[run + cell];
            store(&values[cell], times(load(means), four_of(gain)));
            values[cell + kCellSymbols - 1] = means[kCellSymbols - 1] * gain;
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

void put_back(ChannelModel& model, const Path& path) {
    if (path.gain.power() > 0) add_copy(model, path.timing, &path.gain, nullptr);
}

void take_out(ChannelModel& model, const Path& path) {
    add_copy(model, path.timing, nullptr, &path.gain);
}

void replace_in_residual(ChannelModel& model, const Path& before, const Path& after) {
    if (before.timing == after.timing)
        return add_copy(model, after.timing, &before.gain, &after.gain);
    put_back(model, before);
    take_out(model, after);
}

void believe(ChannelModel& model, Beliefs symbols) {
    for (const Path& path : model.paths) put_back(model, path);
    model.symbols = std::move(symbols);
    for (const Path& path : model.paths) take_out(model, path);
}

}  // namespace aeromodem::hfdl
