#include "dsp/downconverter.h"

#include <algorithm>

#include "dsp/oscillator.h"
#include "dsp/usable.h"

namespace aeromodem {

Samples Downconverter::push(std::span<const Sample> samples) {
    // Each piece is gone over several times, so it should stay in the nearest cache.
    constexpr double kPieceInputs = 2048, kLeastPieceOutputs = 256;
    const std::size_t piece = std::max(kPieceInputs, kLeastPieceOutputs * step_);
    Samples out(ready_after(discarded_ + held_.size() + samples.size()) - given_, 0);
    for (std::span<Sample> room = out; !samples.empty();) {
        const std::size_t count = std::min(piece, samples.size());
        room = room.subspan(convert(samples.first(count), room));
        samples = samples.subspan(count);
    }
    return out;
}

long Downconverter::ready_after(long inputs) const {
    return std::max(0.0, std::floor((inputs - reach()) / step_));
}

std::size_t Downconverter::convert(std::span<const Sample> samples, std::span<Sample> room) {
    const double turns = centre_ * (discarded_ + std::ssize(held_));
    append_usable(held_, samples, INFINITY);
    const auto newest = std::span(held_).last(samples.size());
    if (centre_ != 0) rotate(newest, -2 * kPi * centre_, -2 * kPi * std::fmod(turns, 1));

    const auto out = room.first(ready_after(discarded_ + held_.size()) - given_);
    filter_.read(held_, -discarded_, step_, out, given_);
    given_ += out.size();

    const long used = std::max(0L, static_cast<long>(given_ * step_) - reach() - discarded_);
    held_.erase(held_.begin(), held_.begin() + used);
    discarded_ += used;
    return out.size();
}

}  // namespace aeromodem
