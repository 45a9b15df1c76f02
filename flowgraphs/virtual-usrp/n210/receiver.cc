#include "receiver.h"

#include <numbers>
#include <utility>

namespace n210 {
namespace {

using virtual_usrp::Sample;

constexpr int kPacketsAtOnce = 32;
constexpr int kLongestPacket = 363;
// Bits of a stream command.
constexpr int kAtOnce = 31, kReloads = 29, kStops = 28;

std::uint32_t on_the_wire(Sample sample) {
    const Sample scaled = virtual_usrp::clipped(sample) * 32767.0f;
    const std::uint16_t i = std::lrint(scaled.real()), q = std::lrint(scaled.imag());
    return htonl(std::uint32_t{i} << 16 | q);
}

// Lagrange's cubic through the four samples around a position.
Sample between(const std::vector<Sample>& samples, double position) {
    const long n = position;
    if (n < 1 || n + 2 >= std::ssize(samples)) return 0;
    const float x = position - n, inner = (x + 1) * (x - 2) / 2, outer = x * (x - 1) / 6;
    return inner * ((x - 1) * samples[n] - x * samples[n + 1]) +
           outer * ((x + 1) * samples[n + 2] - (x - 2) * samples[n - 1]);
}

}  // namespace

Receiver::Receiver(const virtual_usrp::Arguments& arguments, const Settings& settings,
                   const Clock& clock, const FrontEnd& front_end, Send send)
    : settings_(settings),
      clock_(clock),
      front_end_(front_end),
      send_(std::move(send)),
      delay_s_(std::max(virtual_usrp::number(arguments, "delay_s", 94e-6), 20e-6)),
      mute_(arguments.contains("mute")),
      attenuator_(arguments),
      random_(std::hash<std::string>()(arguments.at("addr"))) {}

void Receiver::command(double now_s) {
    const std::uint32_t command = settings_[kRxCommand];
    next_ticks_.reset();
    samples_left_.reset();
    if (bits(command, kStops) || mute_) return;
    next_ticks_ = bits(command, kAtOnce)
                      ? std::floor(clock_.ticks(now_s))
                      : joined(settings_[kRxCommandTimeHigh], settings_[kRxCommandTimeLow]);
    if (!bits(command, kReloads)) samples_left_ = bits(command, 0, 28);
}

void Receiver::reset() {
    next_ticks_.reset();
    packets_ = 0;
}

bool Receiver::advance(double now_s, const Sender& sender, bool flush) {
    const Dsp dsp(settings_, kRxDsp, 4);
    const long packet = std::clamp<long>(settings_[kRxPacketSamples], 1, kLongestPacket);
    for (int sent = 0; next_ticks_ && sent < kPacketsAtOnce; ++sent) {
        const long waiting = (clock_.ticks(now_s) - *next_ticks_) / dsp.ticks_per_sample;
        const long wanted = std::min(packet, samples_left_.value_or(packet));
        if (waiting < (flush ? 1 : wanted)) return true;
        const long count = std::min(waiting, wanted);
        if (waiting > count && std::exchange(loses_one_, false)) {
            ++packets_;
        } else {
            send_packet(count, dsp, now_s, sender);
        }
        *next_ticks_ += 1.0 * count * dsp.ticks_per_sample;
        if (samples_left_ && (*samples_left_ -= count) == 0) next_ticks_.reset();
    }
    return !next_ticks_;
}

void Receiver::send_packet(int count, const Dsp& dsp, double now_s, const Sender& sender) {
    constexpr int kHeaderWords = 4;
    const int size = kHeaderWords + count + 1;
    Words packet{htonl(settings_[kRxHeader] | packets_++ % 16 << 16 | size),
                 htonl(settings_[kRxStreamId]), htonl(high_half(*next_ticks_)),
                 htonl(low_half(*next_ticks_))};
    packet.resize(size);

    std::array<Sample, kLongestPacket> heard{};
    const double first_s = clock_.time_s(*next_ticks_, now_s);
    bool silent = true;
    for (const Emission& each : sender.transmitter.emissions()) {
        silent &= !mix(each, sender.clock, dsp, first_s, std::span(heard).first(count));
    }
    draw_noise(dsp);
    const std::size_t from = random_() % (noise_.size() - count);
    const Sample* noise = &virtual_usrp::unit_noise()[from];
    for (int n = 0; n < count; ++n) {
        packet[kHeaderWords + n] =
            silent ? noise_[from + n] : on_the_wire(heard[n] + noise_rms_ * noise[n]);
    }
    send_(packet);
}

// Over one packet, both clocks and the beat between the two carriers are taken to be steady.
bool Receiver::mix(const Emission& emission, const Clock& its_clock, const Dsp& dsp, double first_s,
                   std::span<Sample> out) {
    const double span_s = out.size() * dsp.ticks_per_sample / kTickRateHz;
    const double from_ticks = its_clock.ticks(first_s - delay_s_);
    if (from_ticks > emission.end_ticks()) return false;
    const double last_s =
        clock_.time_s(*next_ticks_ + out.size() * dsp.ticks_per_sample, first_s + span_s);
    const double to_ticks = its_clock.ticks(last_s - delay_s_);
    if (to_ticks < emission.start_ticks) return false;

    const Tuning tuning = front_end_.rx();
    const auto beat_turns = [&](double time_s) {
        return emission.frequency_hz * its_clock.elapsed_s(time_s) -
               (tuning.lo_hz - dsp.shift_hz) * clock_.elapsed_s(time_s);
    };
    const double turns = beat_turns(first_s),
                 turns_each = (beat_turns(last_s) - turns) / out.size();
    if (std::abs(turns_each) > 0.5) return false;  // The filters stop it.

    constexpr double kTurn = 2 * std::numbers::pi;
    const double gain = emission.amplitude * attenuator_.amplitude() * tuning.gain * dsp.gain;
    auto carrier = std::polar(gain, kTurn * std::fmod(turns, 1));
    const auto turn = std::polar(1.0, kTurn * turns_each);
    double position = (from_ticks - emission.start_ticks) / emission.ticks_per_sample;
    const double step = (to_ticks - from_ticks) / emission.ticks_per_sample / out.size();
    for (Sample& sample : out) {
        sample += Sample(carrier) * between(emission.samples, position);
        carrier *= turn;
        position += step;
    }
    return true;
}

void Receiver::draw_noise(const Dsp& dsp) {
    const float rms = dsp.gain * front_end_.noise_rms(kTickRateHz / dsp.ticks_per_sample);
    if (std::exchange(noise_rms_, rms) == rms && !noise_.empty()) return;
    noise_.clear();
    for (const Sample each : virtual_usrp::unit_noise()) noise_.push_back(on_the_wire(rms * each));
}

}  // namespace n210
