// What virtual radios share: true time, and the signals on the cable between them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "analog.h"

namespace virtual_usrp {

using Lock = std::unique_lock<std::mutex>;

// One burst as it leaves a radio. Its times, rate and frequency are true ones.
struct Signal {
    const void* sender;
    double start_s;
    double rate_hz;
    double frequency_hz;
    double amplitude;  // of a full-scale sample, in square roots of a milliwatt
    bool reaches_others;
    std::vector<Sample> samples;

    double end_s() const { return start_s + samples.size() / rate_hz; }
};

// A stretch of one receiver's samples, likewise in true terms.
struct Window {
    const void* receiver;
    double start_s;
    double rate_hz;
    double frequency_hz;
    double cable_gain;  // from another radio's amplitude to this one's samples
    double leak_gain;   // from its own
    bool looped;        // whether the cable brings it its own signal
};

// What a radio has been handed to send.
struct Held {
    long whole_bursts = 0;
    double until_s = 0;  // the time up to which it needs no more samples
};

// Hold `lock()` for every other call.
class Cable {
public:
    // The cable of that name, which lasts as long as a radio holds it.
    static std::shared_ptr<Cable> named(const std::string& name, bool stepped);
    static std::shared_ptr<Cable> existing(const std::string& name);

    explicit Cable(bool stepped) : stepped_(stepped) {}

    Lock lock() { return Lock(mutex_); }
    bool stepped() const { return stepped_; }
    double now_s() const;
    // Waits for a change, or until the cable's time `until_s`. False once `deadline` has passed.
    bool wait(Lock& lock, double until_s, std::chrono::steady_clock::time_point deadline);
    void notify() { changed_.notify_all(); }

    void note(const std::string& serial, Held held);
    // Waits until a radio holds that many whole bursts, or all that it is to send up to `to_s`.
    bool await(Lock& lock, const std::string& serial, long bursts, double to_s, double timeout_s);
    // Moves a stepped cable's time on.
    void advance(double to_s);

    std::shared_ptr<Signal> add(Signal signal);
    // Cuts off what this sender has not yet sent.
    void silence(const void* sender);
    // Adds what a receiver hears of every signal.
    void mix(const Window& window, std::span<Sample> out) const;

    // How long signals are kept for a receiver that has yet to read them.
    static constexpr double kMemoryS = 4;

private:
    const bool stepped_;
    const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::condition_variable changed_;
    std::condition_variable handed_;
    double stepped_s_ = 0;
    std::map<std::string, Held> held_;
    std::list<std::shared_ptr<Signal>> signals_;
};

}  // namespace virtual_usrp
