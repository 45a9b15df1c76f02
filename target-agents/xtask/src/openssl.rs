//! OpenSSL: copied from the `openssl-src` crate, patched, and built as static libraries.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use anyhow::Result;
use walkdir::WalkDir;

use crate::cache::{Inputs, cached};
use crate::patches::Patches;
use crate::process::run_logged;
use crate::target::Target;
use crate::{cross, zlib};

/// The prefix is fixed, so that no path of the build machine is compiled in.
const OPTIONS: &str = "--prefix=/usr/local --libdir=lib -O2 enable-tls-deprecated-ec zlib \
    no-shared no-module no-dso no-autoload-config no-apps no-docs no-tests no-makedepend";

/// What DTLS with certificates doesn't use. Leaving it out shortens the build. DES, RC2, scrypt and
/// the legacy provider stay, because users' key files are encrypted with them.
const LEFT_OUT: &str = "argon2 aria async bf blake2 camellia cast cmac cmp cms ct dsa ec2m ech \
    gost hmac-drbg-kdf http idea ikev2kdf kbkdf krb5kdf md4 mdc2 multiblock nextprotoneg ocb \
    ocsp pvkkdf quic rc4 rfc3779 rmd160 seed siphash siv sm2 sm3 sm4 snmpkdf srp srtp \
    srtpkdf sshkdf sskdf ssl-trace thread-pool ts ui-console whirlpool x942kdf x963kdf";

/// Returns the folder that holds `include` and `lib`, with zlib beside OpenSSL's libraries.
pub fn build(target: &Target) -> Result<PathBuf> {
    let patches = Patches::of("openssl")?;
    let options = options(target);
    let mut inputs = Inputs::default();
    inputs.add(openssl_src::version()).add(options.join(" "));
    patches.add_to(&mut inputs)?;
    if let Some(board) = &target.board {
        cross::add_zig(inputs.add(zlib::CRATE_VERSION), board)?;
    }
    let name = format!("openssl-{}", target.triple);
    cached(&name, inputs, |scratch, result| {
        eprintln!("==> Building OpenSSL for {}, once", target.triple);
        let tree = scratch.join("openssl");
        patches.apply_to_copy(&openssl_src::source_dir(), &tree)?;
        let zlib = match &target.board {
            Some(board) => zlib::build(board, &scratch.join("zlib"))?,
            None => zlib::system()?,
        };
        compile(target, &tree, &options, &scratch.join("build.log"))?;
        for folder in ["include", "lib"] {
            fs::rename(
                tree.join("staged/usr/local").join(folder),
                result.join(folder),
            )?;
        }
        fs::copy(zlib, result.join("lib/libz.a"))?;
        Ok(())
    })
}

fn options(target: &Target) -> Vec<String> {
    let given = target.openssl.iter().copied().chain(OPTIONS.split(' '));
    let left_out = LEFT_OUT.split(' ').map(|name| format!("no-{name}"));
    let mut options: Vec<String> = given.map(str::to_owned).chain(left_out).collect();
    if target.board.is_some() {
        options.extend([format!("CC={}", cross::COMPILER), "-I../zlib".into()]);
    }
    options
}

fn compile(target: &Target, tree: &Path, options: &[String], log: &Path) -> Result<()> {
    let step = |program: &str, arguments: &[String]| {
        let mut command = Command::new(program);
        if let Some(board) = &target.board {
            cross::use_zig(&mut command, board)?;
        }
        // An outer make's job server would otherwise limit this one to a single job.
        command
            .args(arguments)
            .current_dir(tree)
            .env_remove("MAKEFLAGS");
        run_logged(&mut command, log, || {
            format!("OpenSSL: {} files compiled", count_objects(tree))
        })
    };
    let jobs = format!("-j{}", thread::available_parallelism()?);
    step("perl", &[&["Configure".to_owned()], options].concat())?;
    step("make", &[jobs, "build_libs".into()])?;
    step("make", &["DESTDIR=staged".into(), "install_dev".into()])
}

fn count_objects(tree: &Path) -> usize {
    let entries = WalkDir::new(tree).into_iter().flatten();
    entries
        .filter(|entry| entry.path().extension().is_some_and(|end| end == "o"))
        .count()
}
