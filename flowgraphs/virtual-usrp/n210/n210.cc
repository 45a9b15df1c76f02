#include "n210.h"

namespace n210 {
namespace {

constexpr std::uint32_t kInternalReference = 0x12;
constexpr int kPokes = 8;  // the bit of a command that tells it from a peek
constexpr int kMimoLocked = 10, kReferenceLocked = 11;

// The driver tells a port where to send with a datagram whose VITA header is 0.
bool is_greeting(const Datagram& datagram) {
    return datagram.words.size() < 2 || datagram.words[1] == 0;
}

}  // namespace

N210::N210(const virtual_usrp::Arguments& arguments)
    : control_port_(virtual_usrp::text(arguments, "addr", ""), 49152),
      rx_port_(arguments.at("addr"), 49156),
      tx_port_(arguments.at("addr"), 49157),
      command_port_(arguments.at("addr"), 49159),
      second_rx_port_(arguments.at("addr"), 49158),
      fpga_version_(virtual_usrp::number(arguments, "fpga_version", 11)),
      overflow_burst_(virtual_usrp::number(arguments, "overflow", 0)),
      clock_(arguments),
      front_end_(arguments, settings_),
      firmware_(
          arguments, front_end_.board_ids(), [this](std::uint8_t at) { return peek(at); },
          [this](std::uint8_t at, std::uint32_t value) { poke(at, value); }),
      transmitter_(arguments, settings_, front_end_,
                   [this](const Words& report) { tx_port_.send(report, tx_host_); }),
      receiver_(arguments, settings_, clock_, front_end_,
                [this](const Words& packet) { rx_port_.send(packet, rx_host_); }) {}

std::array<int, 4> N210::descriptors() const {
    return {control_port_.descriptor(), rx_port_.descriptor(), tx_port_.descriptor(),
            command_port_.descriptor()};
}

void N210::serve(const std::function<double()>& now_s, bool stepped) {
    while (const auto datagram = rx_port_.receive()) rx_host_ = datagram->from;
    while (const auto datagram = command_port_.receive()) {
        clock_.advance(now_s_ = now_s());
        if (!is_greeting(*datagram)) obey(*datagram);
    }
    while (const auto datagram = control_port_.receive()) {
        clock_.advance(now_s_ = now_s());
        control_port_.send(firmware_.answer(datagram->words), datagram->from);
    }
    // The time is read first, so that a wait for the CPU in between makes no packet late.
    for (double read_s = now_s(); const auto datagram = tx_port_.receive(); read_s = now_s()) {
        if (is_greeting(*datagram)) {
            tx_host_ = datagram->from;
        } else {
            transmitter_.take(datagram->words,
                              clock_.ticks(read_s - (stepped ? 0 : datagram->age_s)));
        }
    }
    if (overflow_burst_ && transmitter_.bursts() >= overflow_burst_) {
        overflow_burst_ = 0;
        receiver_.lose_a_packet();
    }
}

void N210::transmit(double now_s) {
    clock_.advance(now_s);
    transmitter_.advance(clock_.ticks(now_s));
}

bool N210::receive(double now_s, const N210& from, bool flush) {
    return receiver_.advance(now_s, {from.clock_, from.transmitter_}, flush);
}

// A timed command is obeyed at once. The rig sends none.
void N210::obey(const Datagram& datagram) {
    constexpr std::uint32_t kAcknowledgement = 0x4000'0003;
    const std::uint32_t command = ntohl(datagram.words.end()[-2]);
    const bool pokes = bits(command, kPokes);
    if (pokes) poke(command, ntohl(datagram.words.back()));
    const Words reply{htonl(kAcknowledgement), htonl(command), htonl(pokes ? 0 : peek(command))};
    command_port_.send(reply, datagram.from);
}

std::uint32_t N210::peek(std::uint8_t readback) const {
    switch (readback) {
        case kGpio:
            return 0x0003'0003;  // where a WBX and a UBX show that their LOs are locked
        case kNowHigh:
            return high_half(clock_.ticks(now_s_));
        case kNowLow:
            return low_half(clock_.ticks(now_s_));
        case kCompatibility:
            return fpga_version_ << 16 | 1;
        case kLocks:
            return clock_.locked() << kMimoLocked | clock_.locked() << kReferenceLocked;
        case kPpsHigh:
            return high_half(clock_.ticks_at_last_pps());
        case kPpsLow:
            return low_half(clock_.ticks_at_last_pps());
    }
    return 0;
}

void N210::poke(std::uint8_t setting, std::uint32_t value) {
    settings_[setting] = value;
    switch (setting) {
        case kClockSource:
            return clock_.use_external_reference(value != kInternalReference, now_s_);
        case kTimeHigh:
            if (const double ticks = joined(value, settings_[kTimeLow]);
                settings_[kTimeImmediately]) {
                clock_.set(ticks, now_s_);
            } else {
                clock_.set_at_next_pps(ticks);
            }
            return;
        case kSpiData:
            return front_end_.shift_out();
        case kRxCommandTimeLow:
            return receiver_.command(now_s_);
        case kRxReset:
            return receiver_.reset();
        case kTxReset:
            return transmitter_.reset(clock_.ticks(now_s_));
    }
}

}  // namespace n210
