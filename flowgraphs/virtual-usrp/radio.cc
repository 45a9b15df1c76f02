#include "radio.h"

#include <SoapySDR/Errors.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace virtual_usrp {
namespace {

constexpr double kTransportS = 0.001;   // a burst must arrive this long before its time
constexpr double kDelaySamples = 23.5;  // of the filters, from one radio's host to the other's
constexpr double kIsolationDb = 40;     // from a radio's transmitter to its own receiver
constexpr double kLoopedIsolationDb = 90;
constexpr double kCalibrationS = 0.02;
constexpr float kDcSpike = 0.02;
constexpr double kNever = std::numeric_limits<double>::infinity();

constexpr double kUsbFrames = 16;  // each way, unless the device arguments ask for more
constexpr long kSramSamples = (1 << 20) / 4;
constexpr long kSocketSamples = 50'000'000 / 4;  // what UHD asks the kernel for

auto deadline_in(double timeout_s) {
    using Clock = std::chrono::steady_clock;
    return Clock::now() +
           std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(timeout_s));
}

}  // namespace

Radio::Radio(const Model& model, std::shared_ptr<Cable> cable, const Arguments& arguments)
    : model_(model),
      cable_(std::move(cable)),
      arguments_(arguments),
      ppm_(number(arguments, "ppm", 0)),
      tx_buffer_samples_(model.on_usb()
                             ? packet_samples() * number(arguments, "num_send_frames", kUsbFrames)
                             : kSramSamples),
      rx_buffer_samples_(model.on_usb()
                             ? packet_samples() * number(arguments, "num_recv_frames", kUsbFrames)
                             : kSocketSamples),
      attenuator_(arguments),
      random_(std::hash<std::string>()(arguments.at("serial"))),
      // Radios are never switched on together.
      epoch_s_(std::uniform_real_distribution(10.0, 1000.0)(random_)),
      own_pps_phase_s_(std::uniform_real_distribution(0.1, 0.9)(random_)) {}

double Radio::time_s() {
    if (at_pps_ && at_pps_->first <= cable_->now_s()) {
        epoch_s_ = at_pps_->second - at_pps_->first * pace();
        at_pps_.reset();
    }
    return device_s(cable_->now_s());
}

double Radio::time_at_last_pps_s() {
    time_s();
    return device_s(last_pps_s());
}

void Radio::set_time(double time_s) { epoch_s_ = time_s - cable_->now_s() * pace(); }

double Radio::last_pps_s() const {
    const bool shared = external_pps && !arguments_.contains("own_pps");
    const double phase_s = shared ? 0 : own_pps_phase_s_;
    return std::floor(cable_->now_s() - phase_s) + phase_s;
}

bool Radio::is_asked_for(const std::string& fault) const {
    return arguments_.contains(fault) && arguments_.at(fault) == std::to_string(bursts_);
}

void Radio::calibrate_transmitter() {
    cable_->add({.sender = this,
                 .start_s = cable_->now_s(),
                 .rate_hz = tx.rate_hz,
                 .frequency_hz = tx.lo_hz + tx.shift_hz,
                 .amplitude = 1 / model_.rx_scale(rx.gain_db) / amplitude_of(-kIsolationDb),
                 .reaches_others = false,
                 .samples = std::vector<Sample>(kCalibrationS * tx.rate_hz, {2, 2})});
}

bool Radio::await_room(Lock& lock, double timeout_s) {
    const auto deadline = deadline_in(timeout_s);
    // Nothing leaves the buffers before its burst begins.
    const bool overfull = sending_ && std::ssize(sending_->samples) >= tx_buffer_samples_;
    const double room_s = overfull ? sending_->end_s() - tx_buffer_samples_ / tx.rate_hz : -kNever;
    while (cable_->now_s() < room_s) {
        if (!cable_->wait(lock, room_s, deadline)) return false;
    }
    return true;
}

void Radio::write(std::span<const Sample> samples, std::optional<double> time_s, bool ends_burst) {
    if (!in_burst_) {
        begin_burst(time_s);
    } else if (sending_ && sending_->end_s() < cable_->now_s()) {
        fail_burst(SOAPY_SDR_UNDERFLOW, sending_->end_s());
    }
    if (sending_) std::ranges::transform(samples, std::back_inserter(sending_->samples), clipped);
    in_burst_ = !ends_burst;
    const double held_until_s = sending_ ? sending_->end_s() - kTransportS : 0;
    cable_->note(arguments_.at("serial"), {bursts_ - in_burst_, held_until_s});
    if (in_burst_) return;

    if (sending_ && is_asked_for("underflow")) {
        sending_->samples.resize(sending_->samples.size() / 2);
        fail_burst(SOAPY_SDR_UNDERFLOW, sending_->end_s());
    }
    if (sending_) {
        busy_until_s_ = sending_->end_s() - kDelaySamples / tx.rate_hz;
        statuses_.push_back({0, busy_until_s_});
    }
    sending_.reset();
}

void Radio::begin_burst(std::optional<double> time_s) {
    ++bursts_;
    unplugged_ |= is_asked_for("unplug");
    vanished_ |= is_asked_for("vanish");
    overflow_asked_ |= is_asked_for("overflow");
    const double earliest_s = std::max(cable_->now_s() + kTransportS, busy_until_s_);
    const double start_s =
        time_s ? true_s(std::round(*time_s * tx.rate_hz) / tx.rate_hz) : earliest_s;
    if (start_s < earliest_s || is_asked_for("late")) {
        fail_burst(SOAPY_SDR_TIME_ERROR, cable_->now_s());
        return;
    }
    sending_ = cable_->add({.sender = this,
                            .start_s = start_s + kDelaySamples / tx.rate_hz,
                            .rate_hz = tx.rate_hz * pace(),
                            .frequency_hz = (tx.lo_hz + tx.shift_hz) * pace(),
                            .amplitude = model_.tx_amplitude(tx.gain_db),
                            .reaches_others = !unplugged_,
                            .samples = {}});
}

void Radio::fail_burst(int code, double at_s) {
    statuses_.push_back({code, at_s});
    sending_.reset();
    cable_->notify();
}

int Radio::read_status(Lock& lock, double& time_s, double timeout_s) {
    const auto deadline = deadline_in(timeout_s);
    const auto due_s = [this] { return statuses_.empty() ? kNever : statuses_.front().due_s; };
    while (due_s() > cable_->now_s()) {
        if (!cable_->wait(lock, due_s(), deadline)) return SOAPY_SDR_TIMEOUT;
    }
    const Status status = statuses_.front();
    statuses_.pop_front();
    time_s = device_s(status.due_s);
    return status.code;
}

void Radio::start_receiving(std::optional<double> from_s) {
    if (!arguments_.contains("mute"))
        next_tick_ = std::ceil(from_s.value_or(time_s()) * rx.rate_hz);
}

int Radio::read(Lock& lock, std::span<Sample> out, double& first_s, double timeout_s) {
    const auto deadline = deadline_in(timeout_s);
    const auto waiting = [this] {
        return next_tick_ ? static_cast<long long>(time_s() * rx.rate_hz) - *next_tick_ : 0;
    };
    // Stepped time may stop short of a whole packet, and wait for the reader to get there.
    const long packet = cable_->stepped() ? 1 : packet_samples();
    while (waiting() < packet) {
        const double due_s = next_tick_ ? true_s((*next_tick_ + packet) / rx.rate_hz) : kNever;
        if (!cable_->wait(lock, due_s, deadline)) return SOAPY_SDR_TIMEOUT;
    }
    const long long available = waiting();
    const double room = std::min<double>(rx_buffer_samples_, Cable::kMemoryS * rx.rate_hz);
    if (available > (overflow_asked_ ? 1 : room)) {
        overflow_asked_ = false;
        *next_tick_ += available - 1;
        return SOAPY_SDR_OVERFLOW;
    }
    out = out.first(std::min<std::size_t>(
        {out.size(), static_cast<std::size_t>(available), unit_noise().size() / 2}));
    first_s = *next_tick_ / rx.rate_hz;
    render(out, true_s(first_s));
    *next_tick_ += out.size();
    return static_cast<int>(out.size());
}

void Radio::render(std::span<Sample> out, double start_s) {
    const double gain = model_.rx_scale(rx.gain_db);
    const auto noise = static_cast<float>(model_.noise_rms(rx.gain_db, rx.rate_hz));
    const Sample* drawn = &unit_noise()[random_() % (unit_noise().size() - out.size())];
    for (Sample& sample : out) sample = noise * *drawn++;

    if (rx.lo_hz > 0 && std::abs(rx.shift_hz) < rx.rate_hz / 2) {
        for (std::size_t n = 0; n < out.size(); ++n) {
            const double turns = rx.shift_hz * (start_s + n / rx.rate_hz);
            out[n] += Sample(std::polar<double>(kDcSpike, 2 * std::numbers::pi * turns));
        }
    }
    const double cable_gain = gain * attenuator_.amplitude();
    const bool looped = arguments_.contains("looped");
    const double isolation_db =
        number(arguments_, "isolation_db", looped ? kLoopedIsolationDb : kIsolationDb);
    const double leak_gain = gain * amplitude_of(-isolation_db);
    cable_->mix({.receiver = this,
                 .start_s = start_s,
                 .rate_hz = rx.rate_hz * pace(),
                 .frequency_hz = (rx.lo_hz - rx.shift_hz) * pace(),
                 .cable_gain = cable_gain,
                 .leak_gain = leak_gain,
                 .looped = looped},
                out);
    for (Sample& sample : out) sample = clipped(sample);
}

}  // namespace virtual_usrp
