#include "dsp/interpolator.h"

#include <algorithm>
#include <array>
#include <boost/math/special_functions/bessel.hpp>
#include <cassert>
#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem {
namespace {

// What sum_of_samples gives for each of four, to the last bit.
Floats four_sums(const Floats (&of)[4]) {
    const auto fold = [](Floats a, Floats b) {
        return __builtin_shufflevector(a, b, 0, 1, 2, 3, 12, 13, 14, 15) +
               __builtin_shufflevector(a, b, 4, 5, 6, 7, 8, 9, 10, 11);
    };
    const Floats even = fold(of[0], of[2]), odd = fold(of[1], of[3]);
    return __builtin_shufflevector(even, odd, 0, 1, 8, 9, 4, 5, 12, 13) +
           __builtin_shufflevector(even, odd, 2, 3, 10, 11, 6, 7, 14, 15);
}

}  // namespace

Interpolator::Interpolator(const std::function<double(double)>& kernel, int half_span, int phases)
    : half_span_(half_span), phases_(phases) {
    assert(half_span % 2 == 0);
    taps_.reserve((phases + 1) * 4 * half_span);
    for (int phase = 0; phase <= phases; ++phase) {
        for (int tap = 0; tap < 2 * half_span; ++tap) {
            const double time = static_cast<double>(phase) / phases + half_span - 1 - tap;
            taps_.insert(taps_.end(), 2, static_cast<float>(kernel(time)));
        }
    }
}

Sample Interpolator::read_one(std::span<const Sample> input, Window window) const {
    const long first = window.first, end = first + 2 * half_span_;
    const float* h = taps(window);
    if (first >= 0 && end <= std::ssize(input)) {
        Floats four = load(&input[first]) * load(h);
        for (int i = 4; i < 2 * half_span_; i += 4)
            four += load(&input[first + i]) * load(h + 2 * i);
        return sum_of_samples(four);
    }
    Sample sum;
    for (long n = std::max(first, 0L); n < std::min(end, std::ssize(input)); ++n) {
        sum += input[n] * h[2 * (n - first)];
    }
    return sum;
}

void Interpolator::read_four(const Sample* input, const Window* windows, Sample* output) const {
    const auto with = [&](const auto& taps_of) {
        Floats sums[4];
        for (int k = 0; k < 4; ++k) sums[k] = load(input + windows[k].first) * load(taps_of(k));
        for (long i = 4; i < 2 * half_span_; i += 4) {
            for (int k = 0; k < 4; ++k) {
                sums[k] += load(input + windows[k].first + i) * load(taps_of(k) + 2 * i);
            }
        }
        store(output, four_sums(sums));
    };
    // Most readings have a step close to whole samples, and then the taps need loading only once.
    const int row = windows[0].row;
    if (row == windows[1].row && row == windows[2].row && row == windows[3].row) {
        with([&](int) { return taps(windows[0]); });
    } else {
        with([&](int k) { return taps(windows[k]); });
    }
}

AEROMODEM_VECTORISED void Interpolator::read(std::span<const Sample> input, double first,
                                             double step, std::span<Sample> output,
                                             long skipped) const {
    constexpr long kBatch = 64;
    const long last_first = std::ssize(input) - 2 * half_span_;
    for (long done = 0; done < std::ssize(output); done += kBatch) {
        const int count = std::min(kBatch, std::ssize(output) - done);
        const double index = skipped + done;
        Window windows[kBatch];
        for (int i = 0; i < count; ++i) windows[i] = window(first + (index + i) * step);
        for (int i = 0; i < count;) {
            if (i + 4 <= count && windows[i].first >= 0 && windows[i + 3].first <= last_first) {
                read_four(input.data(), &windows[i], &output[done + i]);
                i += 4;
            } else {
                output[done + i] = read_one(input, windows[i]);
                ++i;
            }
        }
    }
}

double sinc(double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); }

Interpolator low_pass(double cut_off, double kaiser_beta, int half_span, int phases) {
    using namespace boost::math;
    const auto bessel = [](double x) {  // many times faster than the standard library's
        return cyl_bessel_i(0, x, policies::make_policy(policies::promote_double<false>()));
    };
    const auto kernel = [&, peak = bessel(kaiser_beta)](double time) {
        const double edge = time / half_span;
        const double window = bessel(kaiser_beta * std::sqrt(1 - edge * edge)) / peak;
        return 2 * cut_off * sinc(2 * cut_off * time) * window;
    };
    return Interpolator(kernel, half_span, phases);
}

const Interpolator& fractional_delay() {
    static const Interpolator filter = low_pass(0.5, 7, 8, 512);
    return filter;
}

}  // namespace aeromodem
