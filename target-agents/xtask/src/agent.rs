//! The agent, and the crypto partition with its companions: all static programs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::cache::{Inputs, cached};
use crate::process::{output, run};
use crate::target::Target;
use crate::{cargo, cross, workspace};

/// Programs that are built and cached together.
pub struct Group {
    name: &'static str,
    packages: &'static [&'static str],
    pub programs: &'static [&'static str],
    /// Folders of the workspace that they don't depend on, so that work there rebuilds nothing.
    unused: &'static [&'static str],
}

/// Folders beside the workspace's members that hold C for other targets, and no input of any group.
const NOT_RUST: [&str; 2] = ["kit", "wolfssl"];

pub const AGENT: Group = Group {
    name: "agent",
    packages: &["aerorig-agent"],
    programs: &["aerorig-agent"],
    unused: &["fuzz", "partition"],
};

pub const PARTITION: Group = Group {
    name: "partition",
    packages: &[
        "aerorig-applications",
        "aerorig-partition",
        "aerorig-supervisor",
    ],
    programs: &[
        "aerorig-partition",
        "aerorig-receiver",
        "aerorig-sender",
        "aerorig-supervisor",
    ],
    unused: &["agent", "fuzz", "provider"],
};

/// They measure `seal` and `open` apart under the kernel's limits, and so are for the PC alone.
pub const ONCE: Group = Group {
    name: "once-programs",
    packages: &["aerorig-once"],
    programs: &[
        "aerorig-once-classical",
        "aerorig-once-empty",
        "aerorig-once-hybrid",
    ],
    unused: PARTITION.unused,
};

/// Returns the path of the finished agent.
pub fn build(target: &Target) -> Result<PathBuf> {
    Ok(build_group(&AGENT, target)?.join(AGENT.programs[0]))
}

/// Returns the folder that holds the finished programs.
pub fn build_group(group: &Group, target: &Target) -> Result<PathBuf> {
    let name = format!("{}-{}", group.name, target.triple);
    let before = inputs(group, target)?;
    cached(&name, before.clone(), |_, result| {
        let mut cargo = cargo::command(target)?;
        eprintln!("==> Building the {} for {}", group.name, target.triple);
        let build_dir = workspace().join(match target.board {
            // Another rustc would undo what the PC's has built.
            Some(_) => "target/boards",
            None => "target",
        });
        run(cargo
            .args(["build", "--release", "--locked"])
            .args(group.packages.iter().flat_map(|name| ["--package", name]))
            .arg("--target-dir")
            .arg(&build_dir))?;
        ensure!(
            inputs(group, target)?.digest() == before.digest(),
            "the source changed during the build: run it again"
        );
        let built = build_dir.join(target.triple).join("release");
        for program in group.programs {
            fs::copy(built.join(program), result.join(program))?;
        }
        Ok(())
    })
}

/// The compiler and the workspace, whose files also fix the C libraries' versions and options.
fn inputs(group: &Group, target: &Target) -> Result<Inputs> {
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
        .filter_entry(|entry| {
            let name = entry.file_name();
            let mut unused = group.unused.iter().chain(&NOT_RUST);
            let unused = entry.depth() == 1 && unused.any(|each| name == *each);
            !unused && name != "target" && name != "tests"
        });
    for entry in entries {
        let path = entry?.into_path();
        if path.is_file() {
            let name = path.strip_prefix(workspace())?.as_os_str();
            inputs.add(name.as_encoded_bytes()).add_file(&path)?;
        }
    }
    Ok(inputs)
}
