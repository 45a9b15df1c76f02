#include "dsp/vdl2/hdlc.h"

#include "dsp/fcs.h"
#include "dsp/vdl2/air_interface.h"
#include "dsp/vdl2/octets.h"

namespace aeromodem::vdl2 {
namespace {

constexpr std::uint8_t kFlag = 0x7E;
constexpr int kLongestRunOfOnes = 5;

std::optional<Octets> read_frame(std::span<const std::uint8_t> stuffed) {
    Bits bits(stuffed.size());
    std::size_t kept = 0;
    int ones = 0;
    for (const auto bit : stuffed) {
        bits[kept] = bit;
        kept += ones < kLongestRunOfOnes;
        ones = (ones + 1) * bit;
        if (ones > kLongestRunOfOnes) return std::nullopt;
    }
    bits.resize(kept);
    if (bits.size() % 8 != 0 || bits.size() < 8 * kShortestFrameOctets) return std::nullopt;
    Octets frame = pack(bits);
    if (!fcs_holds(frame)) return std::nullopt;
    return frame;
}

}  // namespace

Bits hdlc_stream(const std::vector<Octets>& frames) {
    const Bits flag = unpack({&kFlag, 1});
    Bits stream = flag;
    for (const Octets& frame : frames) {
        int ones = 0;
        for (const auto bit : unpack(frame)) {
            stream.push_back(bit);
            ones = (ones + 1) * bit;
            if (ones == kLongestRunOfOnes) {
                stream.push_back(0);
                ones = 0;
            }
        }
        for (const auto bit : flag) stream.push_back(bit);
    }
    return stream;
}

std::vector<FoundFrame> find_frames(const Bits& stream) {
    std::vector<FoundFrame> frames;
    std::optional<std::size_t> begin;
    std::uint8_t last_octet = 0xFF;
    for (std::size_t read = 1; read <= stream.size(); ++read) {
        last_octet = (last_octet >> 1) | (stream[read - 1] << 7);
        if (last_octet != kFlag) continue;
        if (begin && read > *begin + kFlagBits) {
            const std::size_t end = read - kFlagBits;
            if (auto frame = read_frame({&stream[*begin], end - *begin})) {
                frames.push_back({std::move(*frame), *begin, end});
            }
        }
        begin = read;
    }
    return frames;
}

}  // namespace aeromodem::vdl2
