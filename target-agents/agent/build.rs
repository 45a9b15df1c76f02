//! Has the linker send the C libraries' clock and heap calls to `clock.rs` and `meter/heap.rs`,
//! and libssl's call for a new key to `endpoint/shortcuts/reused_key.rs`.

const CLOCK: [&str; 2] = ["gettimeofday", "time"];
const HEAP: [&str; 6] = [
    "malloc",
    "calloc",
    "realloc",
    "aligned_alloc",
    "posix_memalign",
    "free",
];
const KEYS: [&str; 1] = ["ssl_generate_pkey_group"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for function in CLOCK.iter().chain(&HEAP).chain(&KEYS) {
        println!("cargo::rustc-link-arg=-Wl,--wrap={function}");
    }
}
