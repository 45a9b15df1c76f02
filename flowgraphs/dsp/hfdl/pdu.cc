#include "dsp/hfdl/pdu.h"

#include "dsp/fcs.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kFcsOctets = 2;
constexpr int kSquitterOctets = 66;
constexpr uint8_t kIsMpdu = 0x01;
constexpr uint8_t kIsDownlink = 0x02;
constexpr int kDownlinkFixedOctets = 6;
constexpr int kUplinkFixedOctets = 2;

}  // namespace

std::vector<Part> claimed_parts(const Octets& octets) {
    const int size = static_cast<int>(octets.size());
    const auto octet = [&](int index) { return index < size ? octets[index] : 0; };
    std::vector<int> lengths;
    int next = 0;
    const auto read_lengths = [&](int count) {
        while (count-- > 0) lengths.push_back(octet(next++) + 1);
    };

    if (!(octet(0) & kIsMpdu)) {
        next = kSquitterOctets - kFcsOctets;
    } else if (octet(0) & kIsDownlink) {
        next = kDownlinkFixedOctets;
        read_lengths(octet(0) >> 2 & 0x0F);
    } else {
        next = kUplinkFixedOctets;
        for (int aircraft = (octet(0) >> 4 & 0x07) + 1; aircraft > 0; --aircraft) {
            next += 2;  // its ID and its count of LPDUs
            read_lengths(octet(next - 1) >> 4);
        }
    }
    if (next + kFcsOctets > size) return {};

    std::vector<Part> parts{{0, next + kFcsOctets}};
    for (int length : lengths) parts.push_back({parts.back().end, parts.back().end + length});
    return parts;
}

bool fcs_holds(const Octets& octets, Part part) {
    return part.end <= std::ssize(octets) &&
           aeromodem::fcs_holds(std::span(octets).subspan(part.begin, part.end - part.begin));
}

}  // namespace aeromodem::hfdl
