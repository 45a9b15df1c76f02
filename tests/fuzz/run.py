"""Builds and runs the fuzzers. docs/design/development.md describes them."""

import argparse
import hashlib
import os
import platform
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.fuzz.parsers import HARNESSES
from tests.fuzz.seeds import SEEDS

ROOT = Path(__file__).parents[2]
WORK = ROOT / "build/fuzz"
RECEIVERS = ("vdl2", "hfdl")


@cache
def _receivers():
    source, folder = Path(__file__).with_name("receivers"), WORK / "receivers"
    configure = ["cmake", "-S", source, "-B", folder, "-GNinja"]
    for command in (configure, ["cmake", "--build", folder]):
        subprocess.run(command, check=True, stdout=sys.stderr)
    return folder / "receivers"


@cache
def _kit():
    """GCC builds it, as it does the receivers, and only libFuzzer's library is Clang's."""
    here, kit, program = Path(__file__).parent, ROOT / "target-agents/kit", WORK / "kit/harness"
    program.parent.mkdir(parents=True, exist_ok=True)
    (libfuzzer,) = Path("/usr/lib/llvm-14").glob(f"**/libclang_rt.fuzzer-{platform.machine()}.a")
    sanitizers = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    sources, counted = [here / "kit.c", *kit.glob("*.c")], program.with_suffix(".o")
    compile = ["cc", *sanitizers, "-fsanitize-coverage=trace-pc", f"-I{kit}", "-r", *sources]
    link = ["c++", *sanitizers, counted, here / "receivers/coverage.cc", libfuzzer]
    subprocess.run([*compile, "-o", counted], check=True)
    subprocess.run([*link, "-Wl,--wrap=__sanitizer_cov_trace_pc", "-o", program], check=True)
    return program


@cache
def _target_programs():
    built = subprocess.check_output(["cargo", "xtask", "fuzz"], cwd=ROOT / "target-agents")
    return built.decode().strip()


def _program(name):
    if name in HARNESSES:
        return [sys.executable, "-m", "tests.fuzz.under_atheris"]
    if name == "kit":
        return [_kit()]
    return [_receivers() if name in RECEIVERS else _target_programs()]


def fuzz(name, seconds):
    """Say whether nothing was found. What a run learns stays in its corpus for the next."""
    corpus, log = WORK / name / "corpus", WORK / name / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[name]():
        (corpus / hashlib.sha256(seed).hexdigest()).write_bytes(seed)
    # With no network, no input can make a harness send anything anywhere.
    command = ["unshare", "--map-root-user", "--net", *_program(name), corpus]
    command += [f"-max_total_time={seconds}", "-timeout=120", f"-artifact_prefix={corpus.parent}/"]
    with log.open("w") as output:
        status = subprocess.call(
            command,
            cwd=ROOT,
            env=os.environ | {"AERORIG_FUZZ": name},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    text = log.read_text(errors="replace")
    if status or not (done := re.search(r"#(\d+)\s+DONE\s.*ft: (\d+)", text)):
        print(text[-4000:], f"{name}: FAILED; see {log}", sep="\n", flush=True)
        return False
    print(f"{name}: nothing found in {int(done[1]):,} inputs, {done[2]} features", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="HARNESS", help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=int, default=60, help="for each harness")
    options = parser.parse_args()
    if options.seconds < 1 or set(options.names) - SEEDS.keys():
        parser.error(f"give at least 1 second, and harnesses from: {', '.join(SEEDS)}")
    passed = [fuzz(name, options.seconds) for name in options.names or SEEDS]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
