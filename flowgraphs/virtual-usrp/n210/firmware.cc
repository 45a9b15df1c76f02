// The messages are those of UHD 4.3's fw_common.h, and the EEPROMs' layouts those of mb_eeprom.cpp
// and dboard_eeprom.cpp.
#include "firmware.h"

#include <cctype>
#include <numeric>
#include <stdexcept>

namespace n210 {
namespace {

constexpr std::uint32_t kProtocol = 12, kMinorVersion = 4, kHasNoGpsdo = 0x1234abcd;
constexpr int kMessageWords = 9;
constexpr int kMotherboard = 0x50, kTxEeprom = 0x54, kRxEeprom = 0x55;
constexpr std::uint32_t kReadbackBase = 0x5c00, kSettingsBase = 0x7000;
constexpr int kSerialAt = 24, kSerialBytes = 9, kNameAt = 33;
// The rig knows an emulator by this name, at whatever address it meets one.
constexpr std::string_view kName = "aerorig-emulator";

enum Request { kHello = 'a', kI2cWrite = 'h', kI2cRead = 'i', kRegister = 'r', kUnknown = ' ' };
enum Action { kPeekFpga = 1, kPokeFpga = 3, kPeekOwn = 5, kPokeOwn = 6 };

}  // namespace

Firmware::Firmware(const virtual_usrp::Arguments& arguments, std::array<std::uint16_t, 2> board_ids,
                   Peek peek, Poke poke)
    : peek_(std::move(peek)), poke_(std::move(poke)) {
    own_registers_[3] = kHasNoGpsdo;
    own_registers_[7] = kMinorVersion;

    const std::string serial = virtual_usrp::text(arguments, "serial", "");
    if (serial.size() > kSerialBytes) {
        throw std::invalid_argument("serial=" + serial + " has more than an N210's 9 characters");
    }
    auto& own = eeproms_[kMotherboard].bytes;
    own = {0x11, 0x0a};  // an N210 of revision 4
    std::ranges::copy(serial, &own[kSerialAt]);
    std::ranges::copy(kName, &own[kNameAt]);
    for (const int address : {kTxEeprom, kRxEeprom}) {
        auto& bytes = eeproms_[address].bytes;
        bytes = {0xdb, static_cast<std::uint8_t>(board_ids[address == kRxEeprom])};
        bytes[31] = -std::accumulate(&bytes[0], &bytes[31], 0);
    }
}

Words Firmware::answer(Words message) {
    message.resize(kMessageWords);
    auto* fields = reinterpret_cast<std::uint8_t*>(&message[3]);
    std::uint8_t kind = ntohl(message[1]);
    if (kind == kI2cWrite || kind == kI2cRead) {
        transfer(kind == kI2cWrite, fields);
    } else if (kind == kRegister) {
        message[4] = htonl(access(fields[8], ntohl(message[3]), ntohl(message[4])));
    } else if (kind != kHello) {
        // Among these is the echo with which UHD sizes its frames. It gives each reply 20 ms, and
        // would shrink them whenever this process was kept waiting. Refused, it takes Ethernet's.
        kind = kUnknown;
    }
    message[0] = htonl(kProtocol);
    message[1] = htonl(std::toupper(kind));
    return message;
}

void Firmware::transfer(bool writes, std::uint8_t* fields) {
    const std::span data(fields + 2, std::min<int>(fields[1], 20));
    const auto found = eeproms_.find(fields[0]);
    if (found == eeproms_.end()) return void(std::ranges::fill(data, 0xff));
    auto& [bytes, at] = found->second;
    if (!writes) {
        for (std::uint8_t& byte : data) byte = bytes[at++];
    } else if (!data.empty()) {
        at = data[0];
        for (const std::uint8_t byte : data.subspan(1)) bytes[at++] = byte;
    }
}

std::uint32_t Firmware::access(int action, std::uint32_t address, std::uint32_t value) {
    if (action == kPeekFpga) return peek_((address - kReadbackBase) / 4);
    if (action == kPeekOwn) return own_registers_[address % own_registers_.size()];
    if (action == kPokeFpga) poke_((address - kSettingsBase) / 4, value);
    if (action == kPokeOwn) own_registers_[address % own_registers_.size()] = value;
    return value;
}

}  // namespace n210
