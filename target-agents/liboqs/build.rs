//! Links the liboqs that `cargo xtask` built.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=LIBOQS_DIR");
    match env::var("LIBOQS_DIR") {
        Ok(folder) => {
            println!("cargo::rustc-link-search=native={folder}");
            println!("cargo::rustc-link-lib=static:-bundle=oqs");
        }
        Err(_) => println!("cargo::error=liboqs isn't built: run Cargo as `cargo xtask cargo ...`"),
    }
}
