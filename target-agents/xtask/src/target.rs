//! The machines that the agent is built for.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};

/// What the builds need to know about one machine.
#[derive(Debug)]
pub struct Target {
    /// Rust's name for it.
    pub triple: &'static str,
    /// OpenSSL's name for it, then any options that only it takes.
    pub openssl: &'static [&'static str],
    pub rustflags: &'static str,
}

const X86_64: Target = Target {
    triple: "x86_64-unknown-linux-gnu",
    // The fast P-384 and P-521 code, which distributions enable, keeps the classical controls fair.
    openssl: &["linux-x86_64", "enable-ec_nistp_64_gcc_128"],
    rustflags: "-C target-feature=+crt-static",
};

const AARCH64: Target = Target {
    triple: "aarch64-unknown-linux-gnu",
    openssl: &["linux-aarch64", "enable-ec_nistp_64_gcc_128"],
    rustflags: "-C target-feature=+crt-static",
};

impl Target {
    /// The machine that this runs on.
    pub fn host() -> Result<&'static Target> {
        match (OS, ARCH) {
            ("linux", "x86_64") => Ok(&X86_64),
            ("linux", "aarch64") => Ok(&AARCH64),
            _ => bail!("the agent builds on x86-64 or AArch64 Linux, and this is {ARCH} {OS}"),
        }
    }
}
