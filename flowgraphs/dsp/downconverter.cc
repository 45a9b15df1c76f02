#include "dsp/downconverter.h"

#include <algorithm>

#include "dsp/oscillator.h"
#include "dsp/usable.h"

namespace aeromodem {

Samples Downconverter::push(std::span<const Sample> samples) {
    const double turns = centre_ * (discarded_ + std::ssize(held_));
    append_usable(held_, samples, INFINITY);
    const auto newest = std::span(held_).last(samples.size());
    if (centre_ != 0) rotate(newest, -2 * kPi * centre_, -2 * kPi * std::fmod(turns, 1));

    const long reach = filter_.half_span() + 1;
    const long ready = std::floor((discarded_ + std::ssize(held_) - reach) / step_);
    Samples out(std::max(0L, ready - given_));
    filter_.read(held_, -discarded_, step_, out, given_);
    given_ += out.size();

    const long used = std::max(0L, static_cast<long>(given_ * step_) - reach - discarded_);
    held_.erase(held_.begin(), held_.begin() + used);
    discarded_ += used;
    return out;
}

}  // namespace aeromodem
