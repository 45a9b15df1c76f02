// n210_emulator [--stepped] RADIO [RADIO]
//
// Each radio is a list of device arguments, such as addr=127.0.0.2,serial=A,board=wbx. Two are
// cabled to each other, and one is cabled to itself. It prints "ready" and how many bytes a radio's
// socket can hold, and runs until its input is closed.
//
// With --stepped, time stands still until a line of input gives the time to move to, and for each
// radio how many bursts it must have been handed first. The answer is "done".
#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <memory>
#include <sstream>

#include "n210.h"

namespace n210 {
namespace {

// How soon a full packet of samples leaves.
constexpr int kTickMs = 2;

virtual_usrp::Arguments parse(const std::string& list) {
    virtual_usrp::Arguments arguments;
    std::istringstream pairs(list);
    for (std::string pair; std::getline(pairs, pair, ',');) {
        const std::size_t equals = std::min(pair.find('='), pair.size());
        arguments[pair.substr(0, equals)] = pair.substr(std::min(equals + 1, pair.size()));
    }
    return arguments;
}

class Bench {
public:
    Bench(const std::vector<std::string>& radios, bool stepped) : stepped_(stepped) {
        for (const std::string& each : radios) {
            radios_.push_back(std::make_unique<N210>(parse(each)));
            for (const int port : radios_.back()->descriptors())
                watched_.push_back({port, POLLIN, 0});
        }
        std::cout << "ready " << radios_[0]->capacity_bytes() << std::endl;
    }

    void run() {
        while (wait_for_input()) {
            // Whatever arrived before this time has been taken by the time it is acted on.
            const double until_s = now_s();
            for (const auto& radio : radios_) radio->serve([this] { return now_s(); }, stepped_);
            if (stepped_) {
                take_step();
            } else if (until_s >= next_tick_s_) {
                next_tick_s_ = until_s + kTickMs / 2e3;
                advance(until_s);
            }
        }
    }

private:
    double now_s() const {
        using namespace std::chrono;
        return stepped_ ? stepped_s_ : duration<double>(steady_clock::now() - origin_).count();
    }

    // False once the input is closed.
    bool wait_for_input() {
        poll(watched_.data(), watched_.size(), stepped_ ? -1 : kTickMs);
        if (!watched_[0].revents) return true;
        char text[256];
        const ssize_t count = read(STDIN_FILENO, text, sizeof text);
        if (count > 0 && stepped_) order_.append(text, count);
        return count > 0;
    }

    void take_step() {
        if (!order_.ends_with('\n')) return;
        std::istringstream order(order_);
        double to_s = 0;
        order >> to_s;
        for (const auto& radio : radios_) {
            long bursts = 0;
            order >> bursts;
            if (!radio->holds(bursts, to_s)) return;
        }
        order_.clear();
        stepped_s_ = std::max(stepped_s_, to_s);
        while (!advance(stepped_s_)) {
        }
        std::cout << "done" << std::endl;
    }

    bool advance(double to_s) {
        for (const auto& radio : radios_) radio->transmit(to_s);
        bool all_sent = true;
        for (std::size_t n = 0; n < radios_.size(); ++n) {
            all_sent &= radios_[n]->receive(to_s, *radios_[radios_.size() - 1 - n], stepped_);
        }
        return all_sent;
    }

    const bool stepped_;
    const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
    double stepped_s_ = 0;
    double next_tick_s_ = 0;
    std::string order_;
    std::vector<std::unique_ptr<N210>> radios_;
    std::vector<pollfd> watched_{{STDIN_FILENO, POLLIN, 0}};
};

}  // namespace
}  // namespace n210

int main(int count, char** given) {
    std::vector<std::string> radios(given + 1, given + count);
    const bool stepped = std::erase(radios, "--stepped") > 0;
    try {
        if (radios.empty() || radios.size() > 2) {
            throw std::invalid_argument("give one or two radios, each as addr=127.0.0.2,board=lf");
        }
        n210::Bench(radios, stepped).run();
    } catch (const std::exception& error) {
        std::cout << error.what() << std::endl;
        return 2;
    }
}
