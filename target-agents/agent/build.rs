//! Has the linker send the C libraries' clock and heap calls to `clock.rs` and `meter/heap.rs`.

const CLOCK: [&str; 2] = ["gettimeofday", "time"];
const HEAP: [&str; 6] = [
    "malloc",
    "calloc",
    "realloc",
    "aligned_alloc",
    "posix_memalign",
    "free",
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for function in CLOCK.iter().chain(&HEAP) {
        println!("cargo::rustc-link-arg=-Wl,--wrap={function}");
    }
}
