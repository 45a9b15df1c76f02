"""Runs dumpvdl2, a public decoder of real aircraft traffic, as a black box."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from aeromodem.files import formats
from aeromodem.waveforms import waveform

needs_dumpvdl2 = pytest.mark.skipif(
    not shutil.which("dumpvdl2"), reason="dumpvdl2 is not installed"
)

DUMPVDL2_RATE_HZ = 105_000
# dumpvdl2 silently ignores a burst whose frames, flags and stuffing take more than this: about
# 2,000 octets, so not two frames of 1,039. The header's length field allows eight times as much.
DUMPVDL2_LONGEST_STREAM_BITS = 16_383
_HEADING = re.compile(r"\[S:(\d+)\] \[L:\d+\] \[F:(\d+)\] \[#\d+\]\n((?: [0-9a-f]{2} .*\n)+)")


@dataclass(frozen=True)
class Verdict:
    """A frame as dumpvdl2 read it, with what it had to mend in that frame's burst."""

    data: bytes
    header_corrections: int
    rs_corrections: int


def fits_dumpvdl2(burst):
    texts = ["".join(f"{octet:08b}"[::-1] for octet in frame) for frame in burst.frames]
    bits = 8 + sum(len(text) + text.count("11111") + 8 for text in texts)
    return bits <= DUMPVDL2_LONGEST_STREAM_BITS


def dumpvdl2(bursts):
    """Modulates the bursts, with silence between them, and gives a Verdict for each frame heard."""
    return _read_from_a_file(bursts, dumpvdl2_file)


def dumpvdl2_json(bursts):
    """The same, but gives the log that it writes in JSON."""
    as_json = ["--output", "decoded:json:file:path=-"]
    return _read_from_a_file(bursts, lambda path: _run(path, as_json).decode())


def _read_from_a_file(bursts, read):
    silence = np.zeros(DUMPVDL2_RATE_HZ // 20, np.complex64)
    pieces = [silence]
    for burst in bursts:
        assert fits_dumpvdl2(burst), "dumpvdl2 ignores bursts of more than about 2,000 octets"
        pieces += [0.5 * waveform("vdl2").samples(burst, DUMPVDL2_RATE_HZ), silence]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bursts.cs16")
        formats.write(path, [*pieces, silence], DUMPVDL2_RATE_HZ)
        return read(path)


def dumpvdl2_file(path):
    """The same for a file of cs16 samples at 105 kS/s."""
    output = _run(path, ["--extended-header", "--raw-frames"])
    return [
        Verdict(_read_hex_dump(dump), int(header), int(rs))
        for header, rs, dump in _HEADING.findall(output.decode(errors="replace"))
    ]


def _run(path, options):
    source = ["--iq-file", path, "--oversample", "1", "--sample-format", "S16_LE"]
    command = ["dumpvdl2", *source, *options]
    return subprocess.run(command, capture_output=True, check=True, timeout=120).stdout


def _read_hex_dump(dump):
    return b"".join(bytes.fromhex(line.split("|")[0]) for line in dump.splitlines())
