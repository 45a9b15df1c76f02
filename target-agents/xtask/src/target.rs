//! The machines that the agent is built for.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result, bail};

/// What the builds need to know about one machine.
#[derive(Debug)]
pub struct Target {
    /// Rust's name for it.
    pub triple: &'static str,
    /// OpenSSL's name for it, then any options that only it takes.
    pub openssl: &'static [&'static str],
    pub rustflags: &'static str,
    /// None for the PC, which builds with its own compilers.
    pub board: Option<Board>,
}

/// What a cross build needs besides.
#[derive(Debug)]
pub struct Board {
    /// The bench file's name for it.
    pub name: &'static str,
    /// The flags that name it to zig.
    pub zig: &'static str,
    /// Its CPU, as liboqs's CMake files know it.
    pub processor: &'static str,
}

const X86_64: Target = Target {
    triple: "x86_64-unknown-linux-gnu",
    // The fast P-384 and P-521 code, which distributions enable, keeps the classical controls fair.
    openssl: &["linux-x86_64", "enable-ec_nistp_64_gcc_128"],
    rustflags: "-C target-feature=+crt-static",
    board: None,
};

const AARCH64: Target = Target {
    triple: "aarch64-unknown-linux-gnu",
    openssl: &["linux-aarch64", "enable-ec_nistp_64_gcc_128"],
    rustflags: "-C target-feature=+crt-static",
    board: None,
};

const BOARDS: [Target; 3] = [
    // The e500v2 has no classic FPU, and traps on `lwsync`, for which `msync` stands in.
    Target {
        triple: "powerpc-unknown-linux-musl",
        openssl: &["linux-generic32", "-DB_ENDIAN"],
        rustflags: "-C target-feature=+crt-static,-hard-float,+msync",
        board: Some(Board {
            name: "p2020",
            zig: "-target powerpc-linux-musleabi -mcpu=ppc+msync-hard_float",
            processor: "ppc",
        }),
    },
    Target {
        triple: "armv7-unknown-linux-musleabihf",
        openssl: &["linux-armv4"],
        rustflags: "-C target-feature=+crt-static",
        board: Some(Board {
            name: "pi2",
            zig: "-target arm-linux-musleabihf -mcpu=cortex_a7",
            processor: "armv7",
        }),
    },
    // The Pi 3 and 4 lack the AES and SHA instructions. The libraries look before they use them.
    Target {
        triple: "aarch64-unknown-linux-musl",
        openssl: &["linux-aarch64", "enable-ec_nistp_64_gcc_128"],
        rustflags: "-C target-feature=+crt-static",
        board: Some(Board {
            name: "pi4",
            zig: "-target aarch64-linux-musl -mcpu=generic+aes+sha2",
            processor: "aarch64",
        }),
    },
];

impl Target {
    pub fn board(name: &str) -> Result<&'static Target> {
        let named = |target: &&Target| target.board.as_ref().is_some_and(|b| b.name == name);
        BOARDS
            .iter()
            .find(named)
            .with_context(|| format!("there is no board {name:?}: choose p2020, pi2 or pi4"))
    }

    /// The machine that this runs on.
    pub fn host() -> Result<&'static Target> {
        match (OS, ARCH) {
            ("linux", "x86_64") => Ok(&X86_64),
            ("linux", "aarch64") => Ok(&AARCH64),
            _ => bail!("the agent builds on x86-64 or AArch64 Linux, and this is {ARCH} {OS}"),
        }
    }
}
