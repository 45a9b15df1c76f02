//! The agent: one static program.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;

use crate::cache::{Inputs, cached};
use crate::process::{output, run};
use crate::target::Target;
use crate::{cargo, cross, workspace};

const PROGRAM: &str = "aerorig-agent";

/// Returns the path of the finished program.
pub fn build(target: &Target) -> Result<PathBuf> {
    let name = format!("agent-{}", target.triple);
    let folder = cached(&name, inputs(target)?, |_, result| {
        let mut cargo = cargo::command(target)?;
        eprintln!("==> Building the agent for {}", target.triple);
        let build_dir = workspace().join(match target.board {
            // Another rustc would undo what the PC's has built.
            Some(_) => "target/boards",
            None => "target",
        });
        run(cargo
            .args(["build", "--release", "--locked", "--package", PROGRAM])
            .arg("--target-dir")
            .arg(&build_dir))?;
        let program = build_dir.join(target.triple).join("release").join(PROGRAM);
        fs::copy(program, result.join(PROGRAM))?;
        Ok(())
    })?;
    Ok(folder.join(PROGRAM))
}

/// The compiler and the workspace, whose files also fix the C libraries' versions and options.
fn inputs(target: &Target) -> Result<Inputs> {
    let mut inputs = Inputs::default();
    let mut rustc = PathBuf::from("rustc");
    if let Some(board) = &target.board {
        cross::add_zig(&mut inputs, board)?;
        rustc = cross::rust("rustc")?;
    }
    inputs.add(output(Command::new(rustc).arg("-vV"))?);
    let entries = WalkDir::new(workspace())
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "target" && entry.file_name() != "tests");
    for entry in entries {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(workspace())?.as_os_str();
            inputs.add(name.as_encoded_bytes()).add_file(&path)?;
        }
    }
    Ok(inputs)
}
