// White noise through a Gaussian filter has a Gaussian spectrum. The noise is a row of impulses,
// each drawn from its own index, so any stretch can be made without those before it.
#include "dsp/watterson.h"

#include <array>
#include <cmath>
#include <deque>

namespace aeromodem {
namespace {

// The impulses stand one standard deviation of the filter apart, where the power ripples by 0.01 %.
constexpr int kFilterReach = 5;
// The gain is computed at this many knots to an impulse, and is linear between them.
constexpr int kKnotsPerImpulse = 32;  // a power of two

// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
std::uint64_t mix(std::uint64_t value) {
    value += 0x9E3779B97F4A7C15;
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return value ^ (value >> 31);
}

// A complex Gaussian number of unit mean power.
std::complex<double> impulse(std::uint64_t key, std::int64_t index) {
    const auto uniform = [](std::uint64_t bits) { return ((bits >> 11) + 1) * 0x1p-53; };
    const std::uint64_t bits = mix(key ^ mix(index));
    return std::polar(std::sqrt(-std::log(uniform(bits))), 2 * kPi * uniform(mix(bits)));
}

// For each knot between two impulses, the weights of the impulses around it.
const auto& filter() {
    static const auto rows = [] {
        std::array<std::array<double, 2 * kFilterReach>, kKnotsPerImpulse> all;
        for (int step = 0; step < kKnotsPerImpulse; ++step) {
            double distance = kFilterReach + static_cast<double>(step) / kKnotsPerImpulse;
            for (double& weight : all[step]) weight = std::exp(-std::pow(--distance, 2) / 2);
        }
        return all;
    }();
    return rows;
}

// Gives the gain at one knot after another.
class Knots {
public:
    Knots(std::uint64_t key, std::int64_t first)
        : key_(key),
          step_(first & (kKnotsPerImpulse - 1)),
          newest_((first - step_) / kKnotsPerImpulse - kFilterReach) {
        while (impulses_.size() < 2 * kFilterReach) impulses_.push_back(impulse(key_, ++newest_));
    }

    Sample next() {
        std::complex<double> sum;
        auto weight = filter()[step_].begin();
        for (std::complex<double> value : impulses_) sum += value * *weight++;
        if (++step_ == kKnotsPerImpulse) {
            step_ = 0;
            impulses_.pop_front();
            impulses_.push_back(impulse(key_, ++newest_));
        }
        return Sample(sum / std::sqrt(2 * std::sqrt(kPi)));
    }

private:
    std::uint64_t key_;
    int step_;  // knots since the last impulse
    std::int64_t newest_;
    std::deque<std::complex<double>> impulses_;
};

}  // namespace

Samples path_gains(const Fading& fading, std::uint64_t seed, int path, double start_s,
                   double sample_rate_hz, std::size_t count) {
    const std::uint64_t key = mix(mix(seed) + path);
    // A filter of deviation s passes a power spectrum of deviation 1 / (2√2·π·s).
    const double knots_per_s = std::sqrt(2.0) * kPi * fading.spread_hz * kKnotsPerImpulse;
    auto knot = static_cast<std::int64_t>(std::floor(start_s * knots_per_s));
    Knots knots(key, knot);
    Sample before = knots.next();
    Sample after = knots.next();

    Samples gains(count);
    const double knots_per_sample = knots_per_s / sample_rate_hz;
    for (long n = 0; n < std::ssize(gains);) {
        const double place = start_s * knots_per_s + n * knots_per_sample;
        for (; place >= knot + 1; ++knot) {
            before = after;
            after = knots.next();
        }
        const int to_next_knot =
            std::fmin(std::ceil((knot + 1 - place) / knots_per_sample), std::ssize(gains) - n);
        const Sample first = before + (after - before) * static_cast<float>(place - knot);
        const Sample step = (after - before) * static_cast<float>(knots_per_sample);
        for (int i = 0; i < to_next_knot; ++i) gains[n + i] = first + step * static_cast<float>(i);
        n += to_next_knot;
    }
    return gains;
}

}  // namespace aeromodem
