#include "transmitter.h"

namespace n210 {
namespace {

constexpr std::size_t kSramBytes = 1 << 20;
constexpr double kRememberedTicks = 20 * kTickRateHz;
constexpr std::uint32_t kContextHeader = 0x5010'0006;
constexpr int kPolicyNextBurst = 2;

// Bits of a VITA-49 header.
constexpr int kHasStreamId = 28, kHasTrailer = 26, kEndsBurst = 24, kHasTime = 20;

Dsp up_converter(const Settings& settings) { return Dsp(settings, kTxDsp, 3); }

}  // namespace

Transmitter::Transmitter(const virtual_usrp::Arguments& arguments, const Settings& settings,
                         const FrontEnd& front_end, Report report)
    : settings_(settings),
      front_end_(front_end),
      report_(std::move(report)),
      latency_ticks_(virtual_usrp::number(arguments, "latency_s", 0.0002) * kTickRateHz),
      noise_per_hz_(std::pow(10, virtual_usrp::number(arguments, "noise_dbc_hz", -400) / 10)),
      late_burst_(virtual_usrp::number(arguments, "late", 0)),
      starved_burst_(virtual_usrp::number(arguments, "underflow", 0)),
      unplugged_burst_(virtual_usrp::number(arguments, "unplug", 0)) {}

void Transmitter::take(const Words& datagram, double arrived_ticks) {
    const std::uint32_t sequence = ntohl(datagram[0]), header = ntohl(datagram[1]);
    const std::size_t time_at = 2 + bits(header, kHasStreamId);
    const bool timed = bits(header, kHasTime, 2);
    const std::size_t first = time_at + 2 * timed;
    const std::size_t end = 1 + bits(header, 0, 16) - bits(header, kHasTrailer);
    if (end <= first || end > datagram.size()) return;
    if (buffered_bytes_ + 4 * (end - first) > kSramBytes) return;  // The next then shows a gap.

    Packet packet{.sequence = sequence,
                  .burst = whole_bursts_ + 1,
                  .arrived_ticks = arrived_ticks + latency_ticks_,
                  .due_ticks = {},
                  .ends_burst = bits(header, kEndsBurst) == 1,
                  .follows_a_gap = last_taken_ && sequence != *last_taken_ + 1,
                  .samples = Words(datagram.begin() + first, datagram.begin() + end)};
    if (timed) packet.due_ticks = joined(ntohl(datagram[time_at]), ntohl(datagram[time_at + 1]));
    if (!in_burst_) held_until_ticks_ = packet.due_ticks.value_or(arrived_ticks);
    held_until_ticks_ += 1.0 * packet.samples.size() * up_converter(settings_).ticks_per_sample;
    last_taken_ = sequence;
    in_burst_ = !packet.ends_burst;
    whole_bursts_ += packet.ends_burst;
    buffered_bytes_ += 4 * packet.samples.size();
    buffer_.push_back(std::move(packet));
}

bool Transmitter::holds(long bursts, double until_ticks) const {
    return whole_bursts_ >= bursts || held_until_ticks_ > until_ticks + latency_ticks_;
}

void Transmitter::advance(double now_ticks) {
    while (step(now_ticks)) {
    }
    const std::uint32_t period = settings_[kTxTicksPerUpdate];
    if (unreported_ && bits(period, 31) && now_ticks > reported_ticks_ + bits(period, 0, 24)) {
        report(kFlowControl, now_ticks);
    }
    while (emissions_.size() > 1 && emissions_[0].end_ticks() < now_ticks - kRememberedTicks) {
        emissions_.pop_front();
    }
}

void Transmitter::reset(double now_ticks) {
    if (state_ == State::kPlaying) {
        Emission& last = emissions_.back();
        const double left = (now_ticks - last.start_ticks) / last.ticks_per_sample;
        last.samples.resize(std::clamp<double>(left, 0, last.samples.size()));
    }
    state_ = State::kIdle;
    buffer_.clear();
    last_taken_.reset();
    buffered_bytes_ = unreported_ = free_ticks_ = reported_ticks_ = held_until_ticks_ = 0;
    in_burst_ = false;
}

// Makes the next change of state, if that is due.
bool Transmitter::step(double now_ticks) {
    if (state_ == State::kBetweenPackets) return continue_burst(now_ticks);
    if (buffer_.empty()) return false;
    if (state_ == State::kIdle) return begin_burst(now_ticks);

    const bool played = state_ == State::kPlaying, ends_burst = buffer_.front().ends_burst;
    const double at_ticks = played ? emissions_.back().end_ticks()
                                   : std::max(free_ticks_, buffer_.front().arrived_ticks);
    if (at_ticks > now_ticks) return false;
    consume(at_ticks);
    if (played && ends_burst) report(kBurstAck, at_ticks);
    const bool drops_more = !played && bits(settings_[kTxPolicy], kPolicyNextBurst);
    state_ = played ? State::kBetweenPackets : drops_more ? State::kDropping : State::kIdle;
    if (ends_burst) state_ = State::kIdle;
    return true;
}

bool Transmitter::begin_burst(double now_ticks) {
    const Packet& packet = buffer_.front();
    const double ready_ticks = std::max(free_ticks_, packet.arrived_ticks);
    const double start_ticks = packet.due_ticks.value_or(ready_ticks);
    if (ready_ticks > now_ticks) return false;
    if (packet.follows_a_gap) {
        fail(kSequenceError, ready_ticks);
    } else if (start_ticks < ready_ticks || packet.burst == late_burst_) {
        fail(kTimeError, ready_ticks);
    } else if (start_ticks <= now_ticks) {
        const Dsp dsp = up_converter(settings_);
        const Tuning tuning = front_end_.tx();
        const bool unplugged = unplugged_burst_ && packet.burst >= unplugged_burst_;
        emissions_.push_back({.start_ticks = start_ticks,
                              .ticks_per_sample = dsp.ticks_per_sample,
                              .frequency_hz = tuning.lo_hz + dsp.shift_hz,
                              .amplitude = unplugged ? 0 : tuning.gain * dsp.gain,
                              .samples = {}});
        play();
    }
    return state_ != State::kIdle;
}

bool Transmitter::continue_burst(double now_ticks) {
    const double needed_ticks = free_ticks_ + emissions_.back().ticks_per_sample;
    const bool in_time = !buffer_.empty() && buffer_.front().arrived_ticks <= needed_ticks &&
                         buffer_.front().burst != starved_burst_;
    if (in_time && buffer_.front().follows_a_gap) {
        fail(kSequenceErrorInBurst, free_ticks_);
    } else if (in_time) {
        play();
    } else if (needed_ticks <= now_ticks) {
        fail(kUnderflow, needed_ticks);
        free_ticks_ = needed_ticks;
        if (!bits(settings_[kTxPolicy], kPolicyNextBurst)) state_ = State::kIdle;
    }
    return in_time || needed_ticks <= now_ticks;
}

void Transmitter::play() {
    Emission& emission = emissions_.back();
    const Words& words = buffer_.front().samples;
    const auto& noise = virtual_usrp::unit_noise();
    const auto* drawn = &noise[random_() % (noise.size() - words.size())];
    const float spread = std::sqrt(noise_per_hz_ * kTickRateHz / emission.ticks_per_sample);
    for (const std::uint32_t word : words) {
        const std::int16_t i = ntohl(word) >> 16, q = ntohl(word);
        const auto sample = virtual_usrp::Sample(i, q) / 32767.0f;
        emission.samples.push_back(sample * (1.0f + spread * *drawn++));
    }
    // The converter may have been switched off in mid-burst.
    if (front_end_.tx().gain == 0) std::fill_n(emission.samples.rbegin(), words.size(), 0);
    state_ = State::kPlaying;
}

void Transmitter::fail(Event event, double at_ticks) {
    report(event, at_ticks);
    state_ = State::kDropping;
}

void Transmitter::consume(double at_ticks) {
    consumed_ = buffer_.front().sequence;
    buffered_bytes_ -= 4 * buffer_.front().samples.size();
    buffer_.pop_front();
    free_ticks_ = at_ticks;
    const std::uint32_t packets = settings_[kTxPacketsPerUpdate];
    if (++unreported_ > bits(packets, 0, 16) && bits(packets, 31)) report(kFlowControl, at_ticks);
}

void Transmitter::report(Event event, double at_ticks) {
    if (event == kFlowControl) {
        unreported_ = 0;
        reported_ticks_ = at_ticks;
    }
    report_({htonl(kContextHeader), htonl(settings_[kTxReportId]), htonl(high_half(at_ticks)),
             htonl(low_half(at_ticks)), htonl(event), htonl(consumed_)});
}

}  // namespace n210
