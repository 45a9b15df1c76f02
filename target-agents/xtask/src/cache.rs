//! Slow builds, kept outside the checkout under a hash of their inputs.

use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

/// Everything that decides what a build produces.
#[derive(Clone, Default)]
pub struct Inputs(Sha256);

impl Inputs {
    pub fn add(&mut self, input: impl AsRef<[u8]>) -> &mut Self {
        let bytes = input.as_ref();
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
        self
    }

    pub fn add_file(&mut self, path: &Path) -> Result<&mut Self> {
        let content = fs::read(path).with_context(|| format!("reading {}", path.display()))?;
        Ok(self.add(content))
    }

    pub fn digest(self) -> String {
        format!("{:x}", self.0.finalize())[..16].to_owned()
    }
}

/// Returns the folder that holds the result for these inputs, building it if there is none.
///
/// `build` gets an empty scratch folder and an empty folder to fill. Only a finished result gets
/// its final name, so an interrupted build is never mistaken for one.
pub fn cached(
    name: &str,
    inputs: Inputs,
    build: impl FnOnce(&Path, &Path) -> Result<()>,
) -> Result<PathBuf> {
    let root = root()?;
    let entry = format!("{name}-{}", inputs.digest());
    let finished = root.join(&entry);
    if finished.exists() {
        return Ok(finished);
    }
    fs::create_dir_all(&root).with_context(|| format!("creating {}", root.display()))?;
    let _lock = lock(&root.join(format!("{entry}.lock")), name)?;
    if finished.exists() {
        return Ok(finished);
    }

    let unfinished = root.join(format!("{entry}.unfinished"));
    if unfinished.exists() {
        fs::remove_dir_all(&unfinished)?;
    }
    let (scratch, result) = (unfinished.join("scratch"), unfinished.join("result"));
    fs::create_dir_all(&scratch)?;
    fs::create_dir_all(&result)?;
    build(&scratch, &result).with_context(|| format!("building {name}"))?;
    fs::rename(&result, &finished)?;
    fs::remove_dir_all(&unfinished)?;
    Ok(finished)
}

fn root() -> Result<PathBuf> {
    let base = match env::var_os("XDG_CACHE_HOME") {
        Some(base) if Path::new(&base).is_absolute() => PathBuf::from(base),
        _ => env::home_dir()
            .context("set HOME or XDG_CACHE_HOME, for the build cache")?
            .join(".cache"),
    };
    Ok(base.join("aerorig"))
}

fn lock(path: &Path, name: &str) -> Result<File> {
    let file = File::create(path).with_context(|| format!("creating {}", path.display()))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            eprintln!("==> Waiting for another build of {name}");
            file.lock()?;
        }
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    Ok(file)
}
