#include "dsp/hfdl/trellis.h"

#include <algorithm>
#include <cmath>

#include "dsp/hfdl/butterflies.h"
#include "dsp/hfdl/encoder.h"
#include "dsp/octets.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kWordSteps = 32;
constexpr float kUnreachable = -1e9f;

// The Viterbi algorithm's forward pass.
class Forward {
public:
    Forward() {
        for (Floats& each : metrics_) each = Floats{} + kUnreachable;
        metrics_[0][0] = 0;
    }

    void advance(const float* soft) {
        Floats after[kVectors];
#pragma GCC unroll 4
        for (int i = 0; i < kVectors / 2; ++i) {
            const Floats branch = branch_metrics(kLanes * i, soft);
            const Floats low = metrics_[i], high = metrics_[i + kVectors / 2];
            const Floats even = choose(low + branch, high - branch, choices_[i]);
            const Floats odd = choose(low - branch, high + branch, choices_[i + kVectors / 2]);
            after[2 * i] = __builtin_shufflevector(even, odd, 0, 8, 1, 9, 2, 10, 3, 11);
            after[2 * i + 1] = __builtin_shufflevector(even, odd, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        for (int i = 0; i < kVectors; ++i) metrics_[i] = after[i];
    }

    // Keeps the metrics small, and so precise.
    void level() {
        const float reference = metrics_[0][0];
        for (Floats& each : metrics_) each -= reference;
    }

    void copy_to(Trellis::Metrics& metrics) const {
        for (int i = 0; i < kVectors; ++i) store(&metrics[kLanes * i], metrics_[i]);
    }

    void copy_to(Trellis::Choices& choices) const {
        for (int i = 0; i < kVectors; ++i) store(&choices[kLanes * i], Floats(choices_[i]));
    }

private:
    static Floats choose(Floats from_low, Floats from_high, Words& choices) {
        choices += choices - Words(from_high > from_low);  // a true comparison gives −1
        return larger(from_high, from_low);
    }

    Floats metrics_[kVectors];
    Words choices_[kVectors]{};
};

// Gives the best state at the end.
AEROMODEM_VECTORISED int choose_all(const SoftBits& coded, std::vector<Trellis::Choices>& choices) {
    Forward forward;
    const int steps = coded.size() / 2;
    choices.resize((steps + kWordSteps - 1) / kWordSteps);
    for (int first = 0; first < steps; first += kWordSteps) {
        const int end = std::min(steps, first + kWordSteps);
        for (int step = first; step < end; ++step) forward.advance(&coded[2 * step]);
        forward.level();
        Trellis::Choices& words = choices[first / kWordSteps];
        forward.copy_to(words);
        for (std::uint32_t& word : words) word <<= first + kWordSteps - end;
    }
    Trellis::Metrics last;
    forward.copy_to(last);
    return std::ranges::max_element(last) - last.begin();
}

AEROMODEM_VECTORISED std::vector<Trellis::Metrics> all_metrics(const SoftBits& coded) {
    Forward forward;
    std::vector<Trellis::Metrics> metrics(coded.size() / 2 + 1);
    forward.copy_to(metrics[0]);
    for (size_t step = 1; step < metrics.size(); ++step) {
        forward.advance(&coded[2 * step - 2]);
        if (step % kWordSteps == 0) forward.level();
        forward.copy_to(metrics[step]);
    }
    return metrics;
}

// The input whose coded bits all agree with the soft bits' signs, if there is one. No other path
// can be as likely, so finding it is the whole of decoding a burst that came without an error.
AEROMODEM_VECTORISED std::optional<Octets> flawless_input(const SoftBits& coded) {
    constexpr int kBefore = 8;
    const long steps = coded.size() / 2;
    Bits signs(kBefore + 2 * steps), input(steps);
    std::uint8_t *heard = &signs[kBefore], *bits = input.data();
    const float* soft = coded.data();
    int undecided = 0;
    for (long i = 0; i < 2 * steps; ++i) {
        heard[i] = soft[i] < 0;
        undecided |= !(std::abs(soft[i]) > 0);
    }
    if (undecided) return std::nullopt;
    // The code's inverse: (D² + D⁴)·first + (1 + D + D² + D³ + D⁴)·second.
    for (long n = 0; n < steps; ++n) {
        const std::uint8_t* pair = heard + 2 * n;
        bits[n] = pair[-4] ^ pair[-8] ^ pair[1] ^ pair[-1] ^ pair[-3] ^ pair[-5] ^ pair[-7];
    }
    Octets octets = pack(input);
    if (!std::equal(heard, heard + 2 * steps, convolve(octets, steps).begin())) return std::nullopt;
    return octets;
}

}  // namespace

Trellis::Trellis(SoftBits coded) : coded_(std::move(coded)) {
    std::optional<Octets> flawless = flawless_input(coded_);
    best_ = flawless ? std::move(*flawless) : follow_choices(steps(), choose_all(coded_, choices_));
}

int Trellis::best_end() const { return state_at(best_, steps()); }

const Trellis::Metrics& Trellis::metrics(int step) const {
    if (metrics_.empty()) metrics_ = all_metrics(coded_);
    return metrics_[step];
}

Trellis::Survivor Trellis::survivor(int step, int state) const {
    const int low = state >> 1, high = low + kButterflies;
    const Metrics& before = metrics(step - 1);
    const float lead = before[low] - before[high] + 2 * pair_metric(step - 1, code_pair(state));
    return {low + kButterflies * (lead < 0), std::abs(lead)};
}

Octets Trellis::trace_back(int step, int state) const {
    if (step < kMemory || state != state_at(best_, step)) {
        if (choices_.empty()) choose_all(coded_, choices_);
        return follow_choices(step, state);
    }
    Octets octets(best_.begin(), best_.begin() + (step + 7) / 8);
    if (step % 8 != 0) octets.back() &= (1 << step % 8) - 1;
    return octets;
}

Octets Trellis::follow_choices(int step, int state) const {
    Octets octets((step + 7) / 8);
    unsigned recent = 0, place = state;
    for (unsigned bit = step; bit-- > 0;) {
        recent = recent << 1 | (place & 1);
        if (bit % 8 == 0) octets[bit / 8] = recent;
        const auto word = choices_[bit / kWordSteps][(place & 1) * kButterflies + place / 2];
        place = place / 2 + kButterflies * (word >> (kWordSteps - 1 - bit % kWordSteps) & 1);
    }
    return octets;
}

}  // namespace aeromodem::hfdl
