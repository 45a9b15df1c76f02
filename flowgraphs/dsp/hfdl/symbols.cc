#include "dsp/hfdl/symbols.h"

#include <algorithm>
#include <cmath>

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

// With the number of bits fixed, the compiler unrolls the loops over the labels.
template <int bits>
static SoftBits demap(const Mode& mode, const Evidence& evidence, const SoftBits& prior) {
    SoftBits soft(mode.channel_bits());
    for (int i = 0; i < mode.data_symbols(); ++i) {
        const Sample seen = is_scrambled(i) ? -evidence[i] : evidence[i];
        float best[bits][2];
        for (auto& pair : best) pair[0] = pair[1] = -INFINITY;
#pragma GCC unroll 8
        for (int label = 0; label < 1 << bits; ++label) {
            float metric = 2 * std::real(seen * std::conj(kPoints[label_phase(label, bits)]));
            for (int bit = 0; bit < bits; ++bit) {
                if (label_bit(label, bit, bits)) metric -= prior[i * bits + bit];
            }
            for (int bit = 0; bit < bits; ++bit) {
                float& entry = best[bit][label_bit(label, bit, bits)];
                entry = std::max(entry, metric);
            }
        }
        for (int bit = 0; bit < bits; ++bit) {
            soft[i * bits + bit] = best[bit][0] - best[bit][1] - prior[i * bits + bit];
        }
    }
    return soft;
}

SoftBits demap(const Mode& mode, const Evidence& evidence, const SoftBits& prior) {
    constexpr std::array kByBits{demap<1>, demap<2>, demap<kMostBits>};
    return kByBits[mode.bits_per_symbol - 1](mode, evidence, prior);
}

}  // namespace aeromodem::hfdl
