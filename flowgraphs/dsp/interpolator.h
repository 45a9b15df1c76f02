#pragma once

#include <cmath>
#include <functional>
#include <span>

#include "dsp/types.h"

namespace aeromodem {

// A FIR filter whose output can be read at any time between its input's samples.
class Interpolator {
public:
    // `kernel` takes time in input samples and is cut off beyond ±`half_span`, which must be even.
    // Times are rounded to 1/`phases` of a sample.
    Interpolator(const std::function<double(double)>& kernel, int half_span, int phases);

    // Output i is the sum of input[n] · kernel(first + (skipped + i) · step − n), however a reading
    // is cut into calls. The input is finite, and zero outside its bounds, and `step` is positive.
    void read(std::span<const Sample> input, double first, double step, std::span<Sample> output,
              long skipped = 0) const;

    struct Window {
        int first;  // the input under the first tap
        int row;    // where its taps begin
    };
    Window window(double position) const {
        const double whole = std::floor(position);
        const int phase = static_cast<int>((position - whole) * phases_ + 0.5);
        return {static_cast<int>(whole) - half_span_ + 1, phase * (half_span_ / 2)};
    }
    // Every tap comes twice: for I and for Q.
    const float* taps(Window window) const { return taps_[window.row].values; }

    int half_span() const { return half_span_; }

private:
    // Outputs that share their taps.
    struct Run {
        Window window;  // of the first
        int stride;     // inputs from one output to the next
        Sample* output;
        int spacing;  // of the outputs in memory
        long count;
    };
    struct alignas(32) FourTaps {
        float values[8];
    };

    void read_run(std::span<const Sample> input, const Run& run) const;
    void read_singly(std::span<const Sample> input, const Run& run, long begin, long end) const;
    void read_drifting(std::span<const Sample> input, double first, double step,
                       std::span<Sample> output, long skipped) const;
    void read_anywhere(std::span<const Sample> input, double first, double step,
                       std::span<Sample> output, long skipped) const;
    Sample read_one(std::span<const Sample> input, Window window) const;

    int half_span_;
    int phases_;
    std::vector<FourTaps> taps_;  // a row for each phase
};

double sinc(double x);

// A sinc with this cut-off, as a share of the sample rate, under Kaiser's window.
Interpolator low_pass(double cut_off, double kaiser_beta, int half_span, int phases);

// Delays a signal by any fraction of a sample. Flat to 0.35 of the sample rate.
const Interpolator& fractional_delay();

}  // namespace aeromodem
