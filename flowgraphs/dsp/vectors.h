// Vector instructions, chosen when the program starts.
#pragma once

#include <complex>
#include <cstring>

// Compiles a function, and all that it calls in its own file, once for each set of instructions.
// No set fuses a multiplication with an addition, so all of them round alike.
#if defined(__x86_64__)
#define AEROMODEM_VECTORISED [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define AEROMODEM_VECTORISED [[gnu::flatten]]
#endif

namespace aeromodem {

// The set that those functions use on this CPU.
inline const char* vector_instructions() {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) return "avx2";
#endif
    return "baseline";
}

// std::experimental::simd fixes its instructions when it is compiled, so these are GCC's vectors.
inline constexpr int kLanes = 8;
using Floats = float __attribute__((vector_size(4 * kLanes), aligned(4)));
using Words = unsigned __attribute__((vector_size(4 * kLanes), aligned(4)));

// Eight floats, or four samples as I, Q, I, Q and so on.
inline Floats load(const void* from) {
    Floats values;
    std::memcpy(&values, from, sizeof values);
    return values;
}

inline void store(void* to, Floats values) { std::memcpy(to, &values, sizeof values); }

inline Floats larger(Floats one, Floats other) { return one > other ? one : other; }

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
