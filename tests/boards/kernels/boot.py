"""Boots a system, writes bench files for it, and keeps it up until Ctrl-C."""

import argparse
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import tomli_w

from tests.boards.kernels.system import P2020, PI2, booted

DESIGNS = {design.board: design for design in (PI2, P2020)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", choices=DESIGNS)
    design = DESIGNS[parser.parse_args().board]
    print("Booting", flush=True)
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="aerorig-") as folder,
        booted(design, Path(folder)) as system,
    ):
        for kind in ("serial", "ssh"):
            bench = Path(folder, f"{kind}.toml")
            bench.write_text(tomli_w.dumps({"client": system.settings(kind)}))
            password = f"BOARD_PASSWORD={system.password} " * ("password_env" in bench.read_text())
            print(f"{password}.venv/bin/aerorig run smoke --bench {bench}", flush=True)
        signal.pause()
