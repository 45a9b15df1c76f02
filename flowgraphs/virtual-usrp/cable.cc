#include "cable.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace virtual_usrp {
namespace {

using Seconds = std::chrono::duration<double>;
using SteadyClock = std::chrono::steady_clock;

std::mutex cables_mutex;
std::map<std::string, std::weak_ptr<Cable>> cables;

// A straight line between samples is true to -45 dB for a signal within 3.5 % of the sample rate.
void mix_one(const Signal& signal, const Window& window, double gain, std::span<Sample> out) {
    const double offset_hz = signal.frequency_hz - window.frequency_hz;
    if (std::abs(offset_hz) > window.rate_hz / 2) return;
    const double step = signal.rate_hz / window.rate_hz;
    const double begin = (window.start_s - signal.start_s) * signal.rate_hz;
    const auto index_of = [&](double position) {
        return static_cast<long>(
            std::clamp<double>(std::ceil((position - begin) / step), 0, out.size()));
    };
    const long last = std::ssize(signal.samples) - 1;
    const long first = index_of(0), end = index_of(last);
    const double radians = 2 * std::numbers::pi * offset_hz;
    auto carrier = std::polar(gain, radians * (window.start_s + first / window.rate_hz));
    const auto turn = std::polar(1.0, radians / window.rate_hz);
    for (long n = first; n < end; ++n, carrier *= turn) {
        const double position = begin + n * step;
        const long whole = std::clamp(static_cast<long>(position), 0L, last - 1);
        const Sample before = signal.samples[whole], after = signal.samples[whole + 1];
        out[n] +=
            Sample(carrier) * (before + (after - before) * static_cast<float>(position - whole));
    }
}

}  // namespace

std::shared_ptr<Cable> Cable::named(const std::string& name, bool stepped) {
    const std::scoped_lock lock(cables_mutex);
    std::erase_if(cables, [](const auto& entry) { return entry.second.expired(); });
    auto cable = cables[name].lock();
    if (!cable) cables[name] = cable = std::make_shared<Cable>(stepped);
    return cable;
}

std::shared_ptr<Cable> Cable::existing(const std::string& name) {
    const std::scoped_lock lock(cables_mutex);
    return cables[name].lock();
}

double Cable::now_s() const {
    return stepped_ ? stepped_s_ : Seconds(SteadyClock::now() - origin_).count();
}

bool Cable::wait(Lock& lock, double until_s, SteadyClock::time_point deadline) {
    if (SteadyClock::now() >= deadline) return false;
    if (!stepped_ && Seconds(until_s) < deadline - origin_) {
        deadline = origin_ + std::chrono::ceil<SteadyClock::duration>(Seconds(until_s));
    }
    changed_.wait_until(lock, deadline);
    return true;
}

void Cable::note(const std::string& serial, Held held) {
    held_[serial] = held;
    if (stepped_) handed_.notify_all();
}

bool Cable::await(Lock& lock, const std::string& serial, long bursts, double to_s,
                  double timeout_s) {
    const Held& held = held_[serial];
    return handed_.wait_for(lock, Seconds(timeout_s),
                            [&] { return held.whole_bursts >= bursts || held.until_s > to_s; });
}

void Cable::advance(double to_s) {
    stepped_s_ = std::max(stepped_s_, to_s);
    notify();
}

std::shared_ptr<Signal> Cable::add(Signal signal) {
    signals_.remove_if([&](const auto& old) { return old->end_s() < now_s() - kMemoryS; });
    return signals_.emplace_back(std::make_shared<Signal>(std::move(signal)));
}

void Cable::silence(const void* sender) {
    for (const auto& signal : signals_) {
        if (signal->sender != sender || signal->end_s() < now_s()) continue;
        signal->samples.resize(std::max(0.0, now_s() - signal->start_s) * signal->rate_hz);
    }
}

void Cable::mix(const Window& window, std::span<Sample> out) const {
    for (const auto& signal : signals_) {
        const bool own = signal->sender == window.receiver;
        const bool cabled = signal->reaches_others && (!own || window.looped);
        const double gain = (cabled ? window.cable_gain : 0) + (own ? window.leak_gain : 0);
        if (signal->samples.size() > 1 && gain > 0) {
            mix_one(*signal, window, signal->amplitude * gain, out);
        }
    }
}

}  // namespace virtual_usrp
