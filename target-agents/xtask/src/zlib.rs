//! zlib, which OpenSSL needs for certificate compression.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cross;
use crate::process::{output, run};
use crate::sources::crate_dir;
use crate::target::Board;

/// The version of `libz-sys`, which holds the source that the boards' zlib is built from.
pub const CRATE_VERSION: &str = "1.1.33";

const SOURCES: &str = "adler32 compress crc32 deflate inffast inflate inftrees trees uncompr zutil";

/// Returns the PC's own static library.
pub fn system() -> Result<PathBuf> {
    let path = PathBuf::from(output(Command::new("cc").arg("-print-file-name=libz.a"))?);
    ensure!(path.is_absolute(), "libz.a is missing: install zlib1g-dev");
    Ok(path)
}

/// Builds it in `folder`, which then holds the headers too, and returns the static library.
pub fn build(board: &Board, folder: &Path) -> Result<PathBuf> {
    let source = crate_dir("libz-sys", CRATE_VERSION)?.join("src/zlib");
    fs::create_dir(folder)?;
    for header in ["zlib.h", "zconf.h"] {
        fs::copy(source.join(header), folder.join(header))?;
    }
    let mut archive = Command::new("ar");
    archive.args(["rcsD", "libz.a"]).current_dir(folder);
    for name in SOURCES.split(' ') {
        let object = format!("{name}.o");
        let mut compile = Command::new(cross::COMPILER);
        cross::use_zig(&mut compile, board)?;
        run(compile
            .args(["-O2", "-c", "-o", &object])
            .arg(source.join(format!("{name}.c")))
            .current_dir(folder))?;
        archive.arg(object);
    }
    run(&mut archive)?;
    Ok(folder.join("libz.a"))
}
