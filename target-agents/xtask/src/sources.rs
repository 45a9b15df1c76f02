//! C source that comes in crates. Cargo downloads and checks them, but never builds them: see this
//! crate's manifest.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::output;
use crate::workspace;

pub fn crate_dir(name: &str, version: &str) -> Result<PathBuf> {
    let metadata: serde_json::Value = serde_json::from_str(&output(
        Command::new(env!("CARGO"))
            .args(["metadata", "--format-version=1", "--locked"])
            .current_dir(workspace()),
    )?)?;
    let folder = metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|package| package["name"] == name && package["version"] == version)
        .and_then(|package| Path::new(package["manifest_path"].as_str()?).parent())
        .with_context(|| format!("Cargo.lock has no {name} {version}"))?;
    Ok(folder.to_owned())
}
