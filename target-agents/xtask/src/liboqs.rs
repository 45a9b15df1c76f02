//! liboqs: taken from the `oqs-sys` crate, patched, and built as a static library.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::cache::{Inputs, cached};
use crate::patches::Patches;
use crate::process::{output, run_logged};
use crate::sources::crate_dir;
use crate::target::Target;
use crate::{cross, openssl, workspace};

/// The version of `oqs-sys`. The bindings in `liboqs/` declare this version's structures.
const CRATE_VERSION: &str = "0.11.0+liboqs-0.13.0";

/// liboqs's defaults, such as `-O3` and OpenSSL's SHA-2, stay: they are what others measure.
const OPTIONS: &str = "OQS_DIST_BUILD=ON OQS_BUILD_ONLY_LIB=ON OQS_ENABLE_KEM_HQC=ON";

/// Signatures that the table of algorithms doesn't list. Leaving them out shortens the build.
const LEFT_OUT: &str = "CROSS falcon_padded_512 falcon_padded_1024 mayo_2 mayo_3 mayo_5 \
    uov_ov_Is uov_ov_Ip uov_ov_III uov_ov_V uov_ov_Ip_pkc uov_ov_III_pkc uov_ov_V_pkc \
    uov_ov_Is_pkc_skc uov_ov_Ip_pkc_skc uov_ov_III_pkc_skc uov_ov_V_pkc_skc";

/// liboqs at its fastest on this machine, with only what the benchmark compares. Its programs
/// link libcrypto, which needs zlib.
const REFERENCE_OPTIONS: &str = "OQS_DIST_BUILD=OFF OQS_OPT_TARGET=auto \
    OQS_MINIMAL_BUILD=KEM_ml_kem_768;SIG_falcon_512 CMAKE_C_STANDARD_LIBRARIES=-lz";

/// Returns the folder that holds `liboqs.a`, which picks its code for the CPU at run time, and
/// liboqs's known answers as `kem-kats.json` and `sig-kats.json`.
pub fn build(target: &Target) -> Result<PathBuf> {
    let left_out = LEFT_OUT
        .split(' ')
        .map(|name| format!("OQS_ENABLE_SIG_{name}=OFF"));
    let options: Vec<String> = OPTIONS
        .split(' ')
        .map(str::to_owned)
        .chain(left_out)
        .collect();
    let name = format!("liboqs-{}", target.triple);
    let patches = Patches::of("liboqs")?;
    let mut inputs = inputs(&options);
    patches.add_to(&mut inputs)?;
    if let Some(board) = &target.board {
        cross::add_zig(inputs.add(board.processor), board)?;
    }
    cached(&name, inputs, |scratch, result| {
        let source = scratch.join("liboqs");
        patches.apply_to_copy(&published_source()?, &source)?;
        compile(target, &source, &options, &["oqs"], scratch)?;
        fs::copy(scratch.join("lib/liboqs.a"), result.join("liboqs.a"))?;
        for kind in ["kem", "sig"] {
            let answers = source.join("tests/KATs").join(kind).join("kats.json");
            fs::copy(answers, result.join(format!("{kind}-kats.json")))?;
        }
        Ok(())
    })
}

/// Returns the folder that holds liboqs's own `speed_kem` and `speed_sig`, built for this CPU
/// from the source as it was published.
pub fn build_speed_programs(host: &Target) -> Result<PathBuf> {
    const PROGRAMS: [&str; 2] = ["speed_kem", "speed_sig"];
    let options: Vec<String> = REFERENCE_OPTIONS.split(' ').map(str::to_owned).collect();
    let mut inputs = inputs(&options);
    // The compiler's macros name the CPU's extensions, and a cache may move to another machine.
    inputs.add(output(Command::new("cc").args([
        "-march=native",
        "-dM",
        "-E",
        "-xc",
        "/dev/null",
    ]))?);
    cached("liboqs-speed", inputs, |scratch, result| {
        compile(host, &published_source()?, &options, &PROGRAMS, scratch)?;
        for program in PROGRAMS {
            fs::copy(scratch.join("tests").join(program), result.join(program))?;
        }
        Ok(())
    })
}

/// OpenSSL's patches are left out: they touch libssl, and liboqs uses only libcrypto.
fn inputs(options: &[String]) -> Inputs {
    let mut inputs = Inputs::default();
    inputs
        .add(CRATE_VERSION)
        .add(openssl_src::version())
        .add(options.join(" "));
    inputs
}

fn published_source() -> Result<PathBuf> {
    Ok(crate_dir("oqs-sys", CRATE_VERSION)?.join("liboqs"))
}

/// Builds `goals` in `folder`.
fn compile(
    target: &Target,
    source: &Path,
    options: &[String],
    goals: &[&str],
    folder: &Path,
) -> Result<()> {
    let openssl = openssl::build(target)?;
    eprintln!("==> Building liboqs for {}, once", target.triple);
    let log = folder.join("build.log");
    let progress = || {
        // Ninja starts each line with "[done/total]".
        let text = fs::read_to_string(&log).unwrap_or_default();
        let count = text
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix('[')?.split_once(']'));
        format!(
            "liboqs: {} files compiled",
            count.map_or("no", |(count, _)| count)
        )
    };
    let mut configure = Command::new("cmake");
    configure
        .args([
            "-GNinja",
            "-DCMAKE_BUILD_TYPE=Release",
            "-DOPENSSL_USE_STATIC_LIBS=ON",
        ])
        .arg(format!("-DOPENSSL_ROOT_DIR={}", openssl.display()))
        .args(options.iter().map(|option| format!("-D{option}")))
        .arg("-S")
        .arg(source)
        .arg("-B")
        .arg(folder)
        // No path of the build machine is compiled in.
        .env(
            "CFLAGS",
            format!("'-ffile-prefix-map={}=liboqs'", source.display()),
        );
    let mut ninja = Command::new("ninja");
    if let Some(board) = &target.board {
        configure
            .arg("-DCMAKE_SYSTEM_NAME=Linux")
            .arg(format!("-DCMAKE_SYSTEM_PROCESSOR={}", board.processor))
            .arg(format!("-DCMAKE_C_COMPILER={}", cross::COMPILER));
        cross::use_zig(&mut configure, board)?;
        cross::use_zig(&mut ninja, board)?;
    } else {
        let launcher = workspace().join("xtask/bin/with-intrinsics");
        configure.env("CMAKE_C_COMPILER_LAUNCHER", launcher);
    }
    run_logged(&mut configure, &log, progress)?;
    run_logged(ninja.args(goals).current_dir(folder), &log, progress)
}
