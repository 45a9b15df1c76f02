#include "dsp/hfdl/burst_decoder.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/data_decoder.h"
#include "dsp/hfdl/estimator.h"

namespace aeromodem::hfdl {
namespace {

// A log-likelihood ratio. The weakest burst that can be decoded has several times this, and noise
// that passed the detector has far less, so noise is never offered to an FCS.
constexpr double kLeastSupport = 100;
constexpr double kTimedShare = 0.03;  // of the power, for a path to give the start time

double support(const ChannelModel& model) {
    double sum = 0;
    for (const Path& path : model.paths) sum += path.gain.support();
    return sum;
}

double total_power(const ChannelModel& model) {
    double sum = 0;
    for (const Path& path : model.paths) sum += path.gain.power();
    return sum;
}

double start_s(const ChannelModel& model) {
    const double least_power = kTimedShare * total_power(model);
    double earliest = INFINITY;
    for (const Path& path : model.paths) {
        if (path.gain.power() < least_power) continue;
        earliest = std::min(earliest, path.timing.position(-kFirstModelled, model.symbols.size()));
    }
    return earliest / kSampleRate - 0.5 / kSymbolRate;
}

double shift_hz(const ChannelModel& model) {
    double sum = 0;
    for (const Path& path : model.paths) sum += path.gain.power() * path.gain.shift_hz();
    return sum / total_power(model);
}

}  // namespace

std::optional<Frame> decode_burst(const Sample* samples, const Mode& mode, double offset_hz) {
    ChannelModel model =
        estimate_channel(normalised({samples, samples + burst_samples(mode)}, offset_hz), mode);
    if (support(model) < kLeastSupport) return std::nullopt;
    const std::optional<DecodedData> data = decode_data(model, mode);
    if (!data) return std::nullopt;
    const double snr = model.signal_power() / model.noise * kSymbolRate / kSnrBandwidthHz;
    return Frame{.data = data->pdu.octets,
                 .time_s = start_s(model),
                 .snr_db = 10 * std::log10(snr),
                 .carrier_offset_hz = offset_hz + shift_hz(model),
                 .corrections = data->corrections,
                 .bit_rate = mode.bit_rate,
                 .slots = mode.slots,
                 .intact = data->pdu.bad_lpdus == 0};
}

}  // namespace aeromodem::hfdl
