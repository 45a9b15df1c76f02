#include "dsp/fir.h"

#include <algorithm>
#include <bit>

#include "dsp/vectors.h"

namespace aeromodem {
namespace {

constexpr long kGroup = kShortestFirRun;
// Floats, without the attribute that a template would ignore.
using Narrow = float __attribute__((vector_size(sizeof(Floats))));

template <typename Vector>
constexpr long kSamplesIn = sizeof(Vector) / sizeof(Sample);

template <typename Vector>
using Group = Vector[kGroup / kSamplesIn<Vector>];

template <typename Vector>
Vector load_as(const void* from) {
    Vector values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

// Has `make` give a group of outputs from each group's first input. The last overlaps the one
// before.
template <typename Vector>
void in_groups(const FirRun& run, const auto& make) {
    const auto [input, stride, taps, tap_count, output, spacing, count] = run;
#pragma GCC unroll 1
    for (long first = 0; first < count; first += kGroup) {
        first = std::min(first, count - kGroup);
        Group<Vector> group;
        make(input + first * stride, group);
        char* next = reinterpret_cast<char*>(output + first * spacing);
        if (spacing == 1) {
            for (long k = 0; k < std::ssize(group); ++k) {
                std::memcpy(next + k * sizeof(Vector), &group[k], sizeof(Vector));
            }
            continue;
        }
        std::uint64_t samples[kGroup];
        std::memcpy(samples, group, sizeof samples);
        for (const std::uint64_t sample : samples) {
            std::memcpy(next, &sample, sizeof sample);
            next += spacing * sizeof sample;
        }
    }
}

// With a stride of 1, a vector holds neighbouring outputs, and meets one tap at a time.
template <typename Vector>
void filter_in_a_row(const FirRun& run) {
    constexpr long kStep = kSamplesIn<Vector>, kCount = kGroup / kStep;
    in_groups<Vector>(
        run, [taps = run.taps, end = run.tap_count](const Sample* input, Group<Vector>& out) {
            for (int pair = 0; pair < 2; ++pair) {
                const auto term = [&](long tap, int k) {
                    return load_as<Vector>(input + tap + kStep * k) * taps[2 * tap];
                };
                Group<Vector> low, high;
                for (int k = 0; k < kCount; ++k) {
                    low[k] = term(pair, k);
                    high[k] = term(pair + 2, k);
                }
#pragma GCC unroll 1
                for (long tap = 4; tap < end; tap += 4) {
                    for (int k = 0; k < kCount; ++k) {
                        low[k] += term(tap + pair, k);
                        high[k] += term(tap + pair + 2, k);
                    }
                }
                for (int k = 0; k < kCount; ++k) {
                    out[k] = pair == 0 ? low[k] + high[k] : out[k] + (low[k] + high[k]);
                }
            }
        });
}

// Eight vectors of sums, each over `steps` vectors of input from its own `offset`.
template <typename Vector>
void eight_sums(const Sample* input, const auto& offset, long steps, const auto& taps_at,
                Vector (&sums)[8]) {
    for (int k = 0; k < 8; ++k) sums[k] = load_as<Vector>(input + offset(k)) * taps_at(0);
#pragma GCC unroll 1
    for (long step = 1; step < steps; ++step) {
        const Vector taps = taps_at(step);
        input += 4;
        for (int k = 0; k < 8; ++k) sums[k] += load_as<Vector>(input + offset(k)) * taps;
    }
}

// With a longer stride, a vector holds four terms of one output.
void filter_apart(const FirRun& run, auto stride) {
    in_groups<Narrow>(run, [&, taps = run.taps](const Sample* input, Group<Narrow>& out) {
        for (int half = 0; half < 2; ++half) {
            Narrow sums[8];
            eight_sums(
                input + 8 * half * stride, [&](int k) { return k * stride; }, run.tap_count / 4,
                [&](long step) { return load(taps + kLanes * step); }, sums);
            out[2 * half] = four_sums({sums[0], sums[1], sums[2], sums[3]});
            out[2 * half + 1] = four_sums({sums[4], sums[5], sums[6], sums[7]});
        }
    });
}

template <long value>
constexpr std::integral_constant<long, value> kConstant;

#if defined(__x86_64__)
using Wide = float __attribute__((vector_size(64)));
using WidePairs = double __attribute__((vector_size(64)));

// A wide vector holds four terms of one output, and four of the output that is `partner` later.
template <int partner>
void filter_in_pairs(const FirRun& run, auto stride, long steps, const auto& taps_at) {
    const auto fold = [](Wide one, Wide other) {
        const WidePairs a = WidePairs(one), b = WidePairs(other);
        return WidePairs(Wide(__builtin_shufflevector(a, b, 0, 1, 4, 5, 8, 9, 12, 13)) +
                         Wide(__builtin_shufflevector(a, b, 2, 3, 6, 7, 10, 11, 14, 15)));
    };
    const auto offset = [&](int k) { return (2 * k - k % partner) * stride; };
    constexpr int kSecond = 2 * partner, kThird = 4 / partner;  // where those outputs' sums lie
    in_groups<Wide>(run, [&](const Sample* input, Group<Wide>& out) {
        Wide sums[8];
        eight_sums(input, offset, steps, taps_at, sums);
        for (int half = 0; half < 2; ++half) {
            const Wide* four = &sums[4 * half];
            const WidePairs a = fold(four[0], four[1]), b = fold(four[2], four[3]);
            out[half] = Wide(__builtin_shufflevector(a, b, 0, kSecond, kThird, 6, 8, 8 + kSecond,
                                                     8 + kThird, 14)) +
                        Wide(__builtin_shufflevector(a, b, 1, 1 + kSecond, 1 + kThird, 7, 9,
                                                     9 + kSecond, 9 + kThird, 15));
        }
    });
}

// The partner's inputs begin more than four later, so its taps are delayed to meet them. That turns
// its four sums round, which their order of addition does not notice.
void filter_in_far_pairs(const FirRun& run) {
    const long delay = run.stride - 4, steps = (run.tap_count + delay + 3) / 4;
    std::vector<float> own(kLanes * steps), delayed(own.size()), both(2 * own.size());
    std::copy_n(run.taps, 2 * run.tap_count, own.begin());
    std::copy_n(run.taps, 2 * run.tap_count, delayed.begin() + 2 * delay);
    for (long step = 0; step < steps; ++step) {
        store(&both[2 * kLanes * step], load(&own[kLanes * step]));
        store(&both[2 * kLanes * step + kLanes], load(&delayed[kLanes * step]));
    }
    filter_in_pairs<1>(run, run.stride, steps, [taps = both.data()](long step) {
        return load_as<Wide>(taps + 2 * kLanes * step);
    });
}

[[gnu::target("arch=x86-64-v4"), gnu::flatten]] void filter_run_widely(const FirRun& run) {
    const auto twice = [taps = run.taps](long step) {
        const Floats four = load(taps + kLanes * step);
        return __builtin_shufflevector(four, four, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);
    };
    if (run.stride == 1) return filter_in_a_row<Wide>(run);
    if (run.stride == 2) return filter_in_pairs<2>(run, kConstant<2>, run.tap_count / 4, twice);
    if (run.stride == 4) return filter_in_pairs<1>(run, kConstant<4>, run.tap_count / 4, twice);
    filter_in_far_pairs(run);
}
#endif

}  // namespace

AEROMODEM_VECTORISED void filter_run_narrowly(const FirRun& run) {
    if (run.stride == 1) return filter_in_a_row<Narrow>(run);
    // The receivers' strides, as constants, save working out an address for each load.
    if (run.stride == 2) return filter_apart(run, kConstant<2>);
    if (run.stride == 4) return filter_apart(run, kConstant<4>);
    filter_apart(run, run.stride);
}

void filter_run(const FirRun& run) {
#if defined(__x86_64__)
    // With a stride of 3, no output's inputs begin a vector after another's.
    if (__builtin_cpu_supports("x86-64-v4") && run.stride != 3) return filter_run_widely(run);
#endif
    filter_run_narrowly(run);
}

}  // namespace aeromodem
