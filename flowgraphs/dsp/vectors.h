// Vector instructions, chosen when the program starts.
#pragma once

#include <bit>
#include <complex>
#include <cstring>

// Compiles a function, and all that it calls in its own file, once for each set of instructions.
// No set fuses a multiplication with an addition, so all of them round alike. AEROMODEM_WIDE adds
// AVX-512, which costs compile time, for code that gains from its wider or more numerous vectors.
#if defined(__x86_64__)
#define AEROMODEM_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#define AEROMODEM_WIDE [[gnu::target_clones("arch=x86-64-v4", "avx2", "default"), gnu::flatten]]
#else
#define AEROMODEM_VECTORISED [[gnu::flatten]]
#define AEROMODEM_WIDE AEROMODEM_VECTORISED
#endif

namespace aeromodem {

// The widest set that those functions use on this CPU.
inline const char* vector_instructions() {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("x86-64-v4")) return "avx512";
    if (__builtin_cpu_supports("avx2")) return "avx2";
#endif
    return "baseline";
}

// std::experimental::simd fixes its instructions when it is compiled, so these are GCC's vectors.
inline constexpr int kLanes = 8;
using Floats = float __attribute__((vector_size(4 * kLanes), aligned(4)));
using Words = unsigned __attribute__((vector_size(4 * kLanes), aligned(4)));
// Four samples, to be moved and not computed with.
using Pairs = double __attribute__((vector_size(4 * kLanes), aligned(4)));

// Eight floats, or four samples as I, Q, I, Q and so on.
inline Floats load(const void* from) {
    Floats values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

inline void store(void* to, Floats values) { std::memcpy(to, &values, sizeof values); }

inline Floats larger(Floats one, Floats other) { return one > other ? one : other; }

inline Floats four_of(std::complex<float> sample) {
    const double both = std::bit_cast<double>(sample);
    return Floats(Pairs{both, both, both, both});
}

// Four samples, each times its fellow.
inline Floats times(Floats one, Floats other) {
    const Floats straight = one * __builtin_shufflevector(other, other, 0, 0, 2, 2, 4, 4, 6, 6);
    const Floats crossed = __builtin_shufflevector(one, one, 1, 0, 3, 2, 5, 4, 7, 6) *
                           __builtin_shufflevector(other, other, 1, 1, 3, 3, 5, 5, 7, 7);
    return __builtin_shufflevector(straight - crossed, straight + crossed, 0, 9, 2, 11, 4, 13, 6,
                                   15);
}

// Four samples, each times the conjugate of its fellow.
inline Floats times_conjugate(Floats one, Floats other) {
    const Floats swapped = __builtin_shufflevector(one, one, 1, 0, 3, 2, 5, 4, 7, 6);
    return one * __builtin_shufflevector(other, other, 0, 0, 2, 2, 4, 4, 6, 6) +
           swapped * __builtin_shufflevector(other, other, 1, 1, 3, 3, 5, 5, 7, 7) *
               Floats{1, -1, 1, -1, 1, -1, 1, -1};
}

// The order of the additions is fixed, so a sum depends on neither alignment nor CPU.
inline std::complex<float> sum_of_samples(Floats four) {
    const auto two = __builtin_shufflevector(four, four, 0, 1, 2, 3) +
                     __builtin_shufflevector(four, four, 4, 5, 6, 7);
    return {two[0] + two[2], two[1] + two[3]};
}

// What sum_of_samples gives for each of four, to the last bit.
inline Floats four_sums(const Floats (&of)[4]) {
    const auto fold = [](Floats a, Floats b) {
        return __builtin_shufflevector(a, b, 0, 1, 2, 3, 12, 13, 14, 15) +
               __builtin_shufflevector(a, b, 4, 5, 6, 7, 8, 9, 10, 11);
    };
    const Floats even = fold(of[0], of[2]), odd = fold(of[1], of[3]);
    return __builtin_shufflevector(even, odd, 0, 1, 8, 9, 4, 5, 12, 13) +
           __builtin_shufflevector(even, odd, 2, 3, 10, 11, 6, 7, 14, 15);
}

inline float sum_of_lanes(Floats values) {
    const std::complex<float> halves = sum_of_samples(values);
    return halves.real() + halves.imag();
}

// Eight numbers that behave as one, so that a template can solve eight problems at once.
struct Lanes {
    Floats each;

    Lanes(float value = 0) : each(Floats{} + value) {}
    explicit Lanes(Floats values) : each(values) {}

    Lanes& operator+=(Lanes other) { return each += other.each, *this; }
    Lanes& operator-=(Lanes other) { return each -= other.each, *this; }
    Lanes& operator*=(Lanes other) { return each *= other.each, *this; }
    Lanes& operator/=(Lanes other) { return each /= other.each, *this; }
    friend Lanes operator-(Lanes one) { return Lanes(-one.each); }
    friend Lanes operator+(Lanes one, Lanes other) { return one += other; }
    friend Lanes operator-(Lanes one, Lanes other) { return one -= other; }
    friend Lanes operator*(Lanes one, Lanes other) { return one *= other; }
    friend Lanes operator/(Lanes one, Lanes other) { return one /= other; }
    friend Lanes max(Lanes least, Lanes value) { return Lanes(larger(value.each, least.each)); }
};

}  // namespace aeromodem
