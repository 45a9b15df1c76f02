// Tells libFuzzer which blocks ran. It no longer takes GCC's calls itself.
#include <cstdint>

namespace {
constexpr std::uintptr_t kCounters = 1 << 17;
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] std::uint8_t counters[kCounters];
}  // namespace

extern "C" void __wrap___sanitizer_cov_trace_pc() {
    counters[reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) / 16 % kCounters] = 1;
}
