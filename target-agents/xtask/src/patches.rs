//! The changes that this project makes to a C library's source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;

use crate::cache::Inputs;
use crate::process::run;
use crate::workspace;

pub struct Patches(Vec<PathBuf>);

impl Patches {
    /// Those in the library's folder under `patches`, in the order of their names.
    pub fn of(library: &str) -> Result<Self> {
        let mut patches = Vec::new();
        for entry in WalkDir::new(workspace().join("patches").join(library)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|end| end == "patch") {
                patches.push(path);
            }
        }
        Ok(Self(patches))
    }

    /// The files' names without their ending, separated by spaces.
    pub fn names(&self) -> OsString {
        let stems: Vec<_> = self.0.iter().filter_map(|each| each.file_stem()).collect();
        stems.join(" ".as_ref())
    }

    pub fn add_to(&self, inputs: &mut Inputs) -> Result<()> {
        for patch in &self.0 {
            inputs.add_file(patch)?;
        }
        Ok(())
    }

    /// Makes `tree` a patched copy of `source`.
    pub fn apply_to_copy(&self, source: &Path, tree: &Path) -> Result<()> {
        run(Command::new("cp").arg("-R").arg(source).arg(tree))?;
        for patch in &self.0 {
            run(Command::new("patch")
                .args(["--strip=1", "--fuzz=0", "--batch", "--silent", "--input"])
                .arg(patch)
                .current_dir(tree))?;
        }
        Ok(())
    }
}
