// Every way of reading adds an output's terms in a FirRun's order, so none changes a bit of it.
#include "dsp/interpolator.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "dsp/fir.h"
#include "dsp/vectors.h"

namespace aeromodem {
namespace {

// The most outputs after which a reading's phases are seen to repeat.
constexpr int kLongestPeriod = 4;

// The modified Bessel function of order 0. Its series is many times faster than std::cyl_bessel_i.
double bessel(double x) {
    double sum = 1, term = 1;
    for (int k = 1; term > 1e-17 * sum; ++k) sum += term *= x * x / (4 * k * k);
    return sum;
}

}  // namespace

Interpolator::Interpolator(const std::function<double(double)>& kernel, int half_span, int phases)
    : half_span_(half_span), phases_(phases), taps_((phases + 1) * (half_span / 2)) {
    assert(half_span % 2 == 0);
    for (int phase = 0; phase <= phases; ++phase) {
        for (int tap = 0; tap < 2 * half_span; ++tap) {
            const double time = static_cast<double>(phase) / phases + half_span - 1 - tap;
            float* twice = &taps_[phase * (half_span / 2) + tap / 4].values[2 * (tap % 4)];
            twice[0] = twice[1] = kernel(time);
        }
    }
}

Sample Interpolator::read_one(std::span<const Sample> input, Window window) const {
    const long first = window.first, end = first + 2 * half_span_;
    const float* h = taps(window);
    if (first >= 0 && end <= std::ssize(input)) {
        Floats four = load(&input[first]) * load(h);
#pragma GCC unroll 1
        for (int i = 4; i < 2 * half_span_; i += 4)
            four += load(&input[first + i]) * load(h + 2 * i);
        return sum_of_samples(four);
    }
    Sample sum;
#pragma GCC unroll 1
    for (long n = std::max(first, 0L); n < std::min(end, std::ssize(input)); ++n) {
        sum += input[n] * h[2 * (n - first)];
    }
    return sum;
}

void Interpolator::read_run(std::span<const Sample> input, const Run& run) const {
    const auto first_of = [&](long index) { return run.window.first + index * run.stride; };
    const long last_first = std::ssize(input) - 2 * half_span_ - kFirOverrun;
    long begin = 0, end = run.count;
    while (begin < end && first_of(begin) < 0) ++begin;
    while (begin < end && first_of(end - 1) > last_first) --end;
    if (end - begin < kShortestFirRun) return read_singly(input, run, 0, run.count);
    if (begin > 0) read_singly(input, run, 0, begin);
    filter_run({&input[first_of(begin)], run.stride, taps(run.window), 2 * half_span_,
                run.output + begin * run.spacing, run.spacing, end - begin});
    if (end < run.count) read_singly(input, run, end, run.count);
}

[[gnu::noinline]] AEROMODEM_VECTORISED void Interpolator::read_singly(std::span<const Sample> input,
                                                                      const Run& run, long begin,
                                                                      long end) const {
    for (long i = begin; i < end; ++i) {
        const int first = run.window.first + i * run.stride;
        run.output[i * run.spacing] = read_one(input, {first, run.window.row});
    }
}

// The step is close to 1, so the phase stays for many outputs.
AEROMODEM_VECTORISED void Interpolator::read_drifting(std::span<const Sample> input, double first,
                                                      double step, std::span<Sample> output,
                                                      long skipped) const {
    const double outputs_a_phase = 1 / ((step - 1) * phases_);
    for (long done = 0; done < std::ssize(output);) {
        const double position = first + (skipped + done) * step;
        const Window start = window(position);
        const double phase = (position - std::floor(position)) * phases_ + 0.5;
        const double to_next = (std::floor(phase) + (step > 1) - phase) * outputs_a_phase;
        long count = std::min<double>(to_next + 1, std::ssize(output) - done);
        for (;; count = (count + 1) / 2) {
            const Window last = window(first + (skipped + done + count - 1) * step);
            if (last.row == start.row && last.first == start.first + count - 1) break;
        }
        read_run(input, {start, 1, &output[done], 1, count});
        done += count;
    }
}

AEROMODEM_VECTORISED void Interpolator::read_anywhere(std::span<const Sample> input, double first,
                                                      double step, std::span<Sample> output,
                                                      long skipped) const {
    constexpr long kBatch = 64;
    const long last_first = std::ssize(input) - 2 * half_span_;
    for (long done = 0; done < std::ssize(output); done += kBatch) {
        const int count = std::min(kBatch, std::ssize(output) - done);
        const double index = skipped + done;
        Window windows[kBatch];
        for (int i = 0; i < kBatch; ++i) windows[i] = window(first + (index + i) * step);
        for (int i = 0; i < count;) {
            const Window* four = &windows[i];
            if (i + 4 > count || four[0].first < 0 || four[3].first > last_first) {
                output[done + i++] = read_one(input, four[0]);
                continue;
            }
            Floats sums[4];
            for (int k = 0; k < 4; ++k) sums[k] = load(&input[four[k].first]) * load(taps(four[k]));
            for (long n = 4; n < 2 * half_span_; n += 4) {
                for (int k = 0; k < 4; ++k) {
                    sums[k] += load(&input[four[k].first + n]) * load(taps(four[k]) + 2 * n);
                }
            }
            store(&output[done + i], four_sums(sums));
            i += 4;
        }
    }
}

AEROMODEM_VECTORISED void Interpolator::read(std::span<const Sample> input, double first,
                                             double step, std::span<Sample> output,
                                             long skipped) const {
    const long count = std::ssize(output);
    if (const int stride = step;
        stride == step && skipped == 0) {  // the receivers' many short ones
        return read_run(input, {window(first), stride, output.data(), 1, count});
    }
    const double whole = std::floor(first);  // of a long stream, it may not fit in a Window
#pragma GCC unroll 1
    for (int period = 1; period <= kLongestPeriod; ++period) {
        const int stride = period * step;
        if (stride != period * step) continue;
        for (long i = 0; i < std::min<long>(period, count); ++i) {
            const long periods = (skipped + i) / period;
            Window start = window(first - whole + (skipped + i - periods * period) * step);
            start.first += static_cast<long>(whole) + periods * stride;
            const long outputs = (count - i + period - 1) / period;
            read_run(input, {start, stride, &output[i], period, outputs});
        }
        return;
    }
    if (std::abs(step - 1) * phases_ * kShortestFirRun < 1) {
        read_drifting(input, first, step, output, skipped);
    } else {
        read_anywhere(input, first, step, output, skipped);
    }
}

double sinc(double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); }

Interpolator low_pass(double cut_off, double kaiser_beta, int half_span, int phases) {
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
