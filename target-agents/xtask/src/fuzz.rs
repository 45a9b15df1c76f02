//! The fuzz harnesses, under AddressSanitizer. The C libraries are the agent's own builds, so in
//! them it sees only the heap and the C library's calls.

use std::path::PathBuf;

use anyhow::Result;

use crate::process::run;
use crate::target::Target;
use crate::{cargo, workspace};

const PROGRAM: &str = "aerorig-fuzz";
/// They replace the target's, since a sanitizer can't be linked into a static program.
const RUSTFLAGS: &str = "-Zsanitizer=address -Copt-level=1 -Cdebuginfo=line-tables-only \
    -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// Returns the path of the finished program.
pub fn build(target: &Target) -> Result<PathBuf> {
    let folder = workspace().join("target/fuzz");
    run(cargo::command(target)?
        .env("RUSTFLAGS", RUSTFLAGS)
        .env("RUSTC_BOOTSTRAP", "1") // for -Z on a stable compiler
        .env("CARGO_INCREMENTAL", "0")
        .args(["build", "--locked", "--package", PROGRAM])
        .args(["--features", "libfuzzer-sys", "--target-dir"])
        .arg(&folder))?;
    Ok(folder.join(target.triple).join("debug").join(PROGRAM))
}
