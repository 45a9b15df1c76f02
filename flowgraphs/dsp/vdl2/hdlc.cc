#include "dsp/vdl2/hdlc.h"

#include <algorithm>
#include <cstring>

#include "dsp/fcs.h"
#include "dsp/vdl2/air_interface.h"
#include "dsp/vdl2/octets.h"

namespace aeromodem::vdl2 {
namespace {

using BitView = std::span<const std::uint8_t>;

constexpr std::array<std::uint8_t, kFlagBits> kFlag{0, 1, 1, 1, 1, 1, 1, 0};
constexpr std::size_t kLongestRunOfOnes = 5;

// Finds runs of ones, which are rare, without a decision for every bit.
class Runs {
public:
    Runs(BitView bits, std::size_t length) : starts_(bits.begin(), bits.end()), length_(length) {
        starts_.resize(bits.size() - std::min(bits.size(), length - 1));
        std::uint8_t* starts = starts_.data();
        for (std::size_t lag = 1; lag < length; ++lag) {
            for (std::size_t i = 0, end = starts_.size(); i < end; ++i) starts[i] &= bits[i + lag];
        }
    }

    // The end of the first run that starts at `from` or later.
    std::optional<std::size_t> end_of_next(std::size_t from) const {
        if (from >= starts_.size()) return std::nullopt;
        const void* found = std::memchr(&starts_[from], 1, starts_.size() - from);
        if (!found) return std::nullopt;
        return static_cast<const std::uint8_t*>(found) - starts_.data() + length_;
    }

private:
    Bits starts_;
    std::size_t length_;
};

void append(Bits& to, BitView bits) {
    std::ranges::copy(bits, to.insert(to.end(), bits.size(), 0));
}

std::optional<Octets> read_frame(BitView stuffed) {
    const Runs runs(stuffed, kLongestRunOfOnes);
    Bits bits;
    bits.reserve(stuffed.size());
    std::size_t done = 0;
    while (const auto end = runs.end_of_next(done)) {
        if (*end < stuffed.size() && stuffed[*end]) return std::nullopt;
        append(bits, stuffed.subspan(done, *end - done));
        done = std::min(*end + 1, stuffed.size());
    }
    append(bits, stuffed.subspan(done));
    if (bits.size() % 8 != 0 || bits.size() < 8 * kShortestFrameOctets) return std::nullopt;
    Octets frame = pack(bits);
    if (!fcs_holds(frame)) return std::nullopt;
    return frame;
}

}  // namespace

Bits hdlc_stream(const std::vector<Octets>& frames) {
    Bits stream(kFlag.begin(), kFlag.end());
    for (const Octets& frame : frames) {
        const Bits bits = unpack(frame);
        const Runs runs(bits, kLongestRunOfOnes);
        std::size_t done = 0;
        while (const auto end = runs.end_of_next(done)) {
            append(stream, BitView(bits).subspan(done, *end - done));
            stream.push_back(0);
            done = *end;
        }
        append(stream, BitView(bits).subspan(done));
        append(stream, kFlag);
    }
    return stream;
}

std::vector<FoundFrame> find_frames(const Bits& stream) {
    const Runs runs(stream, kLongestRunOfOnes + 1);
    std::vector<FoundFrame> frames;
    std::optional<std::size_t> begin;
    for (auto ones_end = runs.end_of_next(1); ones_end && *ones_end < stream.size();
         ones_end = runs.end_of_next(*ones_end)) {
        const std::size_t end = *ones_end + 1 - kFlagBits;
        if (stream[end] || stream[*ones_end]) continue;
        if (begin && end > *begin) {
            if (auto frame = read_frame({&stream[*begin], end - *begin})) {
                frames.push_back({std::move(*frame), *begin, end});
            }
        }
        begin = end + kFlagBits;
    }
    return frames;
}

}  // namespace aeromodem::vdl2
