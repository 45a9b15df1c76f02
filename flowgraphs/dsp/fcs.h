#pragma once

#include <boost/crc.hpp>
#include <cstdint>
#include <span>

namespace aeromodem {

// Whether the last two octets are the CRC-16/X-25 of the others, of which there must be some.
inline bool fcs_holds(std::span<const std::uint8_t> octets) {
    if (octets.size() < 3) return false;
    boost::crc_optimal<16, 0x1021, 0xFFFF, 0xFFFF, true, true> x25;
    const std::size_t covered = octets.size() - 2;
    x25.process_bytes(octets.data(), covered);
    return x25.checksum() == (octets[covered] | octets[covered + 1] << 8);
}

}  // namespace aeromodem
