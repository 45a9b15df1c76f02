//! The toolchain for the boards: zig for C and musl, and a Rust that brings `std`'s source.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cache::Inputs;
use crate::process::output;
use crate::target::Board;
use crate::workspace;

/// The wrapper in `bin/`. It is found on the path, since OpenSSL compiles its compiler's name in.
pub const COMPILER: &str = "zig-cc";

/// The last flag gives the `libc` crate the 64-bit `time_t` that the C libraries are built with.
pub const RUSTFLAGS: &str =
    "-C link-self-contained=no -C relocation-model=static --cfg libc_unstable_musl_v1_2";

const MISSING: &str = "`make agent-<board>` installs the boards' toolchain";

/// Has `command`, and whatever it starts, compile C for the board.
pub fn use_zig(command: &mut Command, board: &Board) -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [wrappers()].into_iter().chain(env::split_paths(&path));
    command
        .env("PATH", env::join_paths(folders)?)
        .env("ZIG", tool("ZIG")?)
        .env("ZIG_TARGET", board.zig);
    Ok(())
}

/// Adds what decides the code that zig makes for the board.
pub fn add_zig(inputs: &mut Inputs, board: &Board) -> Result<()> {
    inputs
        .add(output(Command::new(tool("ZIG")?).arg("version"))?)
        .add(board.zig)
        .add_file(&wrappers().join(COMPILER))?;
    Ok(())
}

/// Returns `rustc` or `cargo` of the boards' Rust, which need not be the PC's.
pub fn rust(program: &str) -> Result<PathBuf> {
    let sysroot = tool("BOARD_RUST")?;
    ensure!(
        sysroot.join("lib/rustlib/src/rust/library").is_dir(),
        "the Rust in {} has no rust-src: {MISSING}",
        sysroot.display()
    );
    Ok(sysroot.join("bin").join(program))
}

/// Returns a Cargo that builds `std` for the board, and links with zig.
pub fn cargo(board: &Board, variable_prefix: &str) -> Result<Command> {
    let mut cargo = Command::new(rust("cargo")?);
    use_zig(&mut cargo, board)?;
    cargo
        .env("RUSTC", rust("rustc")?)
        // No released `std` suits a PowerPC without an FPU, and building one is unstable in Cargo.
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_UNSTABLE_BUILD_STD", "std,panic_abort")
        .env("CARGO_PROFILE_RELEASE_PANIC", "abort")
        // Every byte has to cross a serial console.
        .env("CARGO_PROFILE_RELEASE_STRIP", "symbols")
        .env(format!("CARGO_TARGET_{variable_prefix}_LINKER"), COMPILER)
        .env("TARGET_CC", COMPILER)
        .env("TARGET_AR", "ar");
    Ok(cargo)
}

fn wrappers() -> PathBuf {
    workspace().join("xtask/bin")
}

fn tool(variable: &str) -> Result<PathBuf> {
    env::var_os(variable)
        .map(PathBuf::from)
        .filter(|path| Path::exists(path))
        .with_context(|| format!("{variable} is not set to an existing path: {MISSING}"))
}
