//! Builds the C libraries, and then the agent against them.
//!
//! A build script can't tell `openssl-sys` where a patched OpenSSL is, so this runs before Cargo.

mod agent;
mod bench;
mod cache;
mod cargo;
mod cross;
mod fuzz;
mod liboqs;
mod openssl;
mod patches;
mod process;
mod sources;
mod target;
mod zlib;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};

use crate::agent::{Group, ONCE, PARTITION};
use crate::target::Target;

const USAGE: &str = "usage: cargo xtask COMMAND
  agent FILE     build the agent and copy it to FILE
  board NAME FILE
                 the same for a board: p2020, pi2 or pi4
  partition FOLDER [BOARD]
                 build the crypto partition's programs and copy them to FOLDER
  once FOLDER    the same for the programs that seal or open one message
  openssl        build OpenSSL and print where it is
  liboqs         build liboqs and print where it is
  bench          compare the agent's speed with liboqs's own
  fuzz           build the fuzz harnesses and print where they are
  cargo ARGS...  run Cargo against the built libraries, as in `cargo xtask cargo test`";

/// The root of the Cargo workspace.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is a folder of the workspace")
}

fn copy_agent(target: &Target, file: &str) -> Result<()> {
    fs::copy(agent::build(target)?, file).with_context(|| format!("writing {file}"))?;
    Ok(())
}

/// A board's programs get its name after their own.
fn copy_group(group: &Group, target: &Target, folder: &str) -> Result<()> {
    let built = agent::build_group(group, target)?;
    for program in group.programs {
        let file = Path::new(folder).join(match &target.board {
            Some(board) => format!("{program}-{}", board.name),
            None => program.to_string(),
        });
        fs::copy(built.join(program), &file)
            .with_context(|| format!("writing {}", file.display()))?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let target = Target::host()?;
    match arguments[..] {
        ["agent", file] => copy_agent(target, file)?,
        ["board", name, file] => copy_agent(Target::board(name)?, file)?,
        ["partition", folder] => copy_group(&PARTITION, target, folder)?,
        ["partition", folder, name] => copy_group(&PARTITION, Target::board(name)?, folder)?,
        ["once", folder] => copy_group(&ONCE, target, folder)?,
        ["openssl"] => println!("{}", openssl::build(target)?.display()),
        ["liboqs"] => println!("{}", liboqs::build(target)?.display()),
        ["bench"] => bench::run(target)?,
        ["fuzz"] => println!("{}", fuzz::build(target)?.display()),
        ["cargo", ref rest @ ..] => process::run(cargo::command(target)?.args(rest))?,
        _ => bail!(USAGE),
    }
    Ok(())
}
