#include "dsp/vdl2/hdlc.h"

#include <algorithm>

#include "dsp/fcs.h"
#include "dsp/vdl2/air_interface.h"

namespace aeromodem::vdl2 {
namespace {

constexpr std::uint64_t kFlag = 0b01111110;
constexpr std::size_t kLongestRunOfOnes = 5;
// In a window, a flag or a run and the bit after it are whole if they start before this.
constexpr std::size_t kWholeBefore = Stream::kWindowBits - kFlagBits;

// A bit for each place in the window at which a longest run of ones starts.
std::uint64_t runs_in(std::uint64_t window) {
    return window & window >> 1 & window >> 2 & window >> 3 & window >> 4;
}

std::size_t first_of(std::uint64_t places) {
    return std::countr_zero(places | 1ULL << kWholeBefore);
}

// Copies from `next` up to the end of the next run of ones, or to `end`. Says if it met a run.
bool copy_through_run(const Stream& from, std::size_t& next, std::size_t end, Stream& to) {
    while (next < end) {
        const std::uint64_t window = from.window(next);
        const std::size_t start = first_of(runs_in(window));
        const std::size_t wanted = start + (start < kWholeBefore ? kLongestRunOfOnes : 0);
        const std::size_t count = std::min(wanted, end - next);
        to.append(window, count);
        next += count;
        if (count == start + kLongestRunOfOnes) return true;
    }
    return false;
}

std::optional<Octets> read_frame(const Stream& stream, std::size_t next, std::size_t end) {
    Stream frame;
    for (; copy_through_run(stream, next, end, frame); ++next) {
        if (next < end && stream.window(next) & 1) return std::nullopt;
    }
    if (frame.size() % 8 != 0 || frame.size() < 8 * kShortestFrameOctets) return std::nullopt;
    if (!fcs_holds(frame.octets())) return std::nullopt;
    return Octets(frame.octets().begin(), frame.octets().end());
}

std::optional<std::size_t> find_flag(const Stream& stream, std::size_t from) {
    for (; from + kFlagBits <= stream.size(); from += kWholeBefore) {
        const std::uint64_t window = stream.window(from);
        const std::size_t start =
            first_of(~window & runs_in(window >> 1) & window >> 6 & ~window >> 7);
        if (start < kWholeBefore && from + start + kFlagBits <= stream.size()) return from + start;
    }
    return std::nullopt;
}

}  // namespace

Stream hdlc_stream(const std::vector<Octets>& frames) {
    Stream stream;
    stream.append(kFlag, kFlagBits);
    for (const Octets& frame : frames) {
        const Stream plain(frame, 8 * frame.size());
        for (std::size_t next = 0; copy_through_run(plain, next, plain.size(), stream);) {
            stream.append(0, 1);
        }
        stream.append(kFlag, kFlagBits);
    }
    return stream;
}

std::vector<FoundFrame> find_frames(const Stream& stream) {
    std::vector<FoundFrame> frames;
    for (auto opening = find_flag(stream, 0); opening;) {
        const std::size_t begin = *opening + kFlagBits;
        const auto closing = find_flag(stream, begin - 1);  // two flags may share a zero
        if (closing && *closing > begin) {
            if (auto frame = read_frame(stream, begin, *closing)) {
                frames.push_back({std::move(*frame), begin, *closing});
            }
        }
        opening = closing;
    }
    return frames;
}

}  // namespace aeromodem::vdl2
