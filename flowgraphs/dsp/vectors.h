// Vector instructions, chosen when the program starts.
#pragma once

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

// Two and four samples, as I, Q, I, Q and so on.
using TwoSamples = float __attribute__((vector_size(16), aligned(4), may_alias));
using FourSamples = float __attribute__((vector_size(32), aligned(4), may_alias));

}  // namespace aeromodem
