//! Has the linker send every call of the C allocator to `heap.rs`: Rust's, liboqs's and OpenSSL's.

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
    for function in HEAP {
        println!("cargo::rustc-link-arg=-Wl,-wrap,{function}");
    }
}
