#include "dsp/hfdl/symbols.h"

#include <algorithm>
#include <cmath>

#include "dsp/vectors.h"

namespace aeromodem::hfdl {
namespace {

constexpr int kMostBits = 3;
constexpr int kFirstRun = (kFirstData - kFirstModelled) % kProbeLength;

bool label_bit(int label, int bit, int bits) { return label >> (bits - 1 - bit) & 1; }

Beliefs make_known_symbols(const Mode& mode) {
    const std::vector<Phase> burst = empty_burst(mode);
    const int size = mode.burst_symbols() - kFirstModelled;
    Beliefs beliefs{Samples(size), std::vector<float>(size, 1), {}};
    for (int n = kFirstA; n < mode.burst_symbols(); ++n) {
        if (n >= kFirstData && (n - kFirstData) % kBlockPeriod < kBlockLength) continue;
        beliefs.mean[n - kFirstModelled] = kPoints[burst[n]];
        beliefs.variance[n - kFirstModelled] = 0;
    }
    for (int run = kFirstRun; run < size; run += kProbeLength) {
        if (beliefs.variance[run + kProbeLength - 1] == 0) beliefs.runs.push_back(run);
    }
    return beliefs;
}

}  // namespace

const Beliefs& known_symbols(const Mode& mode) { return for_mode<make_known_symbols>(mode); }

Beliefs expected_symbols(const Mode& mode, const SoftBits& channel_bits) {
    Beliefs beliefs = known_symbols(mode);
    beliefs.runs.clear();
    for (int run = kFirstRun; run < beliefs.size(); run += kProbeLength)
        beliefs.runs.push_back(run);
    const int bits = mode.bits_per_symbol;
    for (int i = 0; i < mode.data_symbols(); ++i) {
        float ones[kMostBits];
        for (int bit = 0; bit < bits; ++bit) {
            ones[bit] = 1 / (1 + std::exp(std::clamp(channel_bits[i * bits + bit], -20.f, 20.f)));
        }
        Sample mean = 0;
        for (int label = 0; label < 1 << bits; ++label) {
            float probability = 1;
            for (int bit = 0; bit < bits; ++bit) {
                probability *= label_bit(label, bit, bits) ? ones[bit] : 1 - ones[bit];
            }
            mean += probability * kPoints[label_phase(label, bits)];
        }
        const int n = data_position(i) - kFirstModelled;
        beliefs.mean[n] = is_scrambled(i) ? -mean : mean;
        beliefs.variance[n] = std::max(0.f, 1 - std::norm(mean));
    }
    return beliefs;
}

// With the number of bits fixed, the compiler unrolls the loops over the labels, and gives each
// lane of a vector a symbol.
template <int bits>
static void demap_period(const Sample* evidence, const float* prior, float* __restrict soft) {
    static constexpr auto kSigns = [] {
        std::array<float, kScrambler.size()> signs{};
        for (size_t i = 0; i < signs.size(); ++i) signs[i] = is_scrambled(i) ? -2 : 2;
        return signs;
    }();
    for (size_t i = 0; i < kSigns.size(); ++i) {
        const float real = kSigns[i] * evidence[i].real(), imag = kSigns[i] * evidence[i].imag();
        float best[bits][2];
#pragma GCC unroll 3
        for (auto& pair : best) pair[0] = pair[1] = -INFINITY;
#pragma GCC unroll 8
        for (int label = 0; label < 1 << bits; ++label) {
            const Sample point = kPoints[label_phase(label, bits)];
            float metric = real * point.real() + imag * point.imag();
#pragma GCC unroll 3
            for (int bit = 0; bit < bits; ++bit) {
                if (label_bit(label, bit, bits)) metric -= prior[i * bits + bit];
            }
#pragma GCC unroll 3
            for (int bit = 0; bit < bits; ++bit) {
                float& entry = best[bit][label_bit(label, bit, bits)];
                entry = metric > entry ? metric : entry;
            }
        }
#pragma GCC unroll 3
        for (int bit = 0; bit < bits; ++bit) {
            soft[i * bits + bit] = best[bit][0] - best[bit][1] - prior[i * bits + bit];
        }
    }
}

AEROMODEM_VECTORISED SoftBits demap(const Mode& mode, const Evidence& evidence,
                                    const SoftBits& prior) {
    static_assert(kModes.front().data_symbols() % kScrambler.size() == 0 &&
                  kModes.back().data_symbols() % kScrambler.size() == 0);
    SoftBits soft(mode.channel_bits());
    const int bits = mode.bits_per_symbol;
    for (int i = 0; i < mode.data_symbols(); i += kScrambler.size()) {
        if (bits == 1) demap_period<1>(&evidence[i], &prior[i], &soft[i]);
        if (bits == 2) demap_period<2>(&evidence[i], &prior[2 * i], &soft[2 * i]);
        if (bits == 3) demap_period<3>(&evidence[i], &prior[3 * i], &soft[3 * i]);
    }
    return soft;
}

}  // namespace aeromodem::hfdl
