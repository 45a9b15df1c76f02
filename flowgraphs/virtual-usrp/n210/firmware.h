// The soft CPU: it answers UHD's search, reads the EEPROMs, and reaches the FPGA's registers.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "analog.h"
#include "udp.h"

namespace n210 {

class Firmware {
public:
    using Peek = std::function<std::uint32_t(std::uint8_t readback)>;
    using Poke = std::function<void(std::uint8_t setting, std::uint32_t value)>;

    Firmware(const virtual_usrp::Arguments& arguments, std::array<std::uint16_t, 2> board_ids,
             Peek peek, Poke poke);

    // Gives the reply to a datagram on the control port.
    Words answer(Words request);

private:
    struct Eeprom {
        std::array<std::uint8_t, 256> bytes{};
        std::uint8_t at = 0;
    };

    void transfer(bool writes, std::uint8_t* fields);
    std::uint32_t access(int action, std::uint32_t address, std::uint32_t value);

    Peek peek_;
    Poke poke_;
    std::map<int, Eeprom> eeproms_;
    std::array<std::uint32_t, 8> own_registers_{};
};

}  // namespace n210
