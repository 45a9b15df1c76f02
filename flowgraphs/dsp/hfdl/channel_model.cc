#include "dsp/hfdl/channel_model.h"

#include "dsp/hfdl/baseband.h"

namespace aeromodem::hfdl {

double ChannelModel::signal_power() const {
    double energy = 0;
    for (const Path& one : paths) {
        for (const Path& other : paths) {
            const float overlap = pulse_overlap(one.timing.delay - other.timing.delay);
            for (int n = 0; n < symbols.size(); n += kCellSymbols) {
                energy += overlap * std::real(one.gain.at(n) * std::conj(other.gain.at(n)));
            }
        }
    }
    return energy * kCellSymbols / symbols.size();
}

namespace {

void add_copy(ChannelModel& model, Timing timing, const auto& gain_at) {
    const Interpolator& pulse = matched_filter();
    const int symbols = model.symbols.size();
    for (int n = 0; n < symbols; ++n) {
        const Sample mean = model.symbols.mean[n];
        if (mean != 0.f) pulse.add(model.residual, timing.position(n, symbols), mean * gain_at(n));
    }
}

}  // namespace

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
