// What virtual radios share: true time, and the signals on the cable between them.
#pragma once

#include <chrono>
#include <complex>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace virtual_usrp {

using Sample = std::complex<float>;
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

    // Moves a stepped cable's time on, once the radios have been handed that many whole bursts.
    bool advance(Lock& lock, double to_s, long bursts, double timeout_s);
    void count_burst();

    std::shared_ptr<Signal> add(Signal signal);
    // Cuts off what this sender has not yet sent.
    void silence(const void* sender);
    // Adds what a receiver hears of every signal.
    void mix(const Window& window, std::span<Sample> out) const;

    // How long a receiver may leave its samples unread.
    static constexpr double kMemoryS = 4;

private:
    const bool stepped_;
    const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::condition_variable changed_;
    double stepped_s_ = 0;
    long bursts_ = 0;
    std::list<std::shared_ptr<Signal>> signals_;
};

}  // namespace virtual_usrp
