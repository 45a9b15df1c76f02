//! Cargo, told where the C libraries are.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::patches::Patches;
use crate::process::output;
use crate::target::Target;
use crate::{cross, liboqs, openssl, workspace};

/// Builds the libraries if need be, and returns a Cargo command that compiles against them.
pub fn command(target: &Target) -> Result<Command> {
    let prefix = target.triple.to_uppercase().replace('-', "_");
    let (mut cargo, rustflags) = match &target.board {
        Some(board) => (
            cross::cargo(board, &prefix)?,
            format!("{} {}", target.rustflags, cross::RUSTFLAGS),
        ),
        None => (host_cargo()?, target.rustflags.into()),
    };
    cargo
        .current_dir(workspace())
        // Naming the target keeps its flags away from build scripts, which can't be static.
        .env("CARGO_BUILD_TARGET", target.triple)
        .env(format!("CARGO_TARGET_{prefix}_RUSTFLAGS"), rustflags)
        // Either of these would replace those flags.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env(format!("{prefix}_OPENSSL_DIR"), openssl::build(target)?)
        .env("LIBOQS_DIR", liboqs::build(target)?)
        .env("OPENSSL_PATCHES", Patches::of("openssl")?.names())
        .env("LIBOQS_PATCHES", Patches::of("liboqs")?.names())
        .env(format!("{prefix}_OPENSSL_LIBS"), "ssl:crypto:z")
        .env(format!("{prefix}_OPENSSL_STATIC"), "1");
    Ok(cargo)
}

/// Names the compiler itself. Under Debian's Cargo, rustup's `rustc` would otherwise obey the
/// `rust-toolchain` file that a dependency ships, and compile that one crate with another Rust.
fn host_cargo() -> Result<Command> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let sysroot = output(rustc.args(["--print", "sysroot"]))?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.env("RUSTC", Path::new(&sysroot).join("bin/rustc"));
    Ok(cargo)
}
