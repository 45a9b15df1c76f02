//! Has the linker send the C libraries' clock and heap calls to `clock.rs` and `meter/heap.rs`,
//! libssl's call for a new key to `endpoint/shortcuts/reused_key.rs`, and on x86-64 liboqs's
//! questions about the CPU to `portable.rs`.

const CLOCK: [&str; 2] = ["gettimeofday", "time"];
/// 32-bit musl's names for those that take a 64-bit `time_t`.
const CLOCK_32_BIT: [&str; 2] = ["__gettimeofday_time64", "__time64"];
const HEAP: [&str; 6] = [
    "malloc",
    "calloc",
    "realloc",
    "aligned_alloc",
    "posix_memalign",
    "free",
];
const KEYS: [&str; 1] = ["ssl_generate_pkey_group"];
const CPU: [&str; 1] = ["OQS_CPU_has_extension"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let narrow = std::env::var("CARGO_CFG_TARGET_POINTER_WIDTH").is_ok_and(|bits| bits == "32");
    let clock = if narrow { CLOCK_32_BIT } else { CLOCK };
    let x86_64 = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64");
    let cpu: &[&str] = if x86_64 { &CPU } else { &[] };
    for function in clock.iter().chain(&HEAP).chain(&KEYS).chain(cpu) {
        // The one spelling that both GNU ld and zig take.
        println!("cargo::rustc-link-arg=-Wl,-wrap,{function}");
    }
}
