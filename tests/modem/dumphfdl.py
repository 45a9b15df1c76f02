"""Runs dumphfdl, a public decoder of real aircraft traffic, as a black box."""

import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from aeromodem.files import formats
from aeromodem.waveforms import waveform

needs_dumphfdl = pytest.mark.skipif(
    not shutil.which("dumphfdl"), reason="dumphfdl is not installed"
)

DUMPHFDL_RATE_HZ = 12_000
_GAPS_S = (0.5, 0.6001, 0.7002)
_CHANNEL_KHZ = "8942"
_REPORT = re.compile(r"\[(\d+) bps\] \[([SD])\]\n((?: [0-9a-f]{2} .*\n)+)\w+link (\wPDU):")


@dataclass
class Verdict:
    """A burst whose header's FCS held in dumphfdl."""

    padded: bytes
    """All the octets that it decoded: the PDU, the flush and the fill."""
    bit_rate: int
    slots: int
    lpdus: list[bytes]
    """Those whose FCS held too."""

    def confirms(self, burst):
        """Whether this is the burst's PDU and then only zeros, in the burst's mode."""
        padded = burst.frames[0].ljust(len(self.padded), b"\0")
        return (self.padded, self.bit_rate, self.slots) == (padded, burst.bit_rate, burst.slots)


def dumphfdl(bursts):
    """For each burst, the Verdict that confirms it, or None.

    dumphfdl overlooks some strong bursts, depending on the gap before them, and most after digital
    silence. So there is faint noise, and a burst that it missed is sent again after another gap.
    """
    verdicts = dict.fromkeys(bursts)
    for gap_s in _GAPS_S:
        if missed := [burst for burst, verdict in verdicts.items() if verdict is None]:
            heard = _listen(missed, gap_s, dumphfdl_file)
            for burst in missed:
                verdicts[burst] = next((each for each in heard if each.confirms(burst)), None)
    return [verdicts[burst] for burst in bursts]


def dumphfdl_json(bursts):
    """Gives the log that it writes in JSON, of the bursts that it hears at the first try."""
    as_json = ["--output", "decoded:json:file:path=-"]
    return _listen(bursts, _GAPS_S[0], lambda path: _decode(path, as_json).decode())


def _listen(bursts, gap_s, read):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bursts.cs16")
        formats.write(path, _signal(bursts, round(gap_s * DUMPHFDL_RATE_HZ)), DUMPHFDL_RATE_HZ)
        return read(path)


def _signal(bursts, gap):
    hfdl = waveform("hfdl")
    draw = np.random.default_rng(gap)
    for burst in bursts:
        samples = np.pad(hfdl.samples(burst, DUMPHFDL_RATE_HZ), gap)
        carrier = np.exp(2j * np.pi * hfdl.centre_hz / DUMPHFDL_RATE_HZ * np.arange(len(samples)))
        noise = draw.normal(0, 0.01, (len(samples), 2)) @ [1, 1j]
        yield (0.5 * samples * carrier + noise).astype(np.complex64)


def dumphfdl_file(path):
    """A Verdict for each burst that it hears in a file of cs16 samples at 12 kS/s."""
    output = _decode(path, ["--raw-frames", "--output-mpdus"])
    verdicts = []
    for bit_rate, length, dump, kind in _REPORT.findall(output.decode(errors="replace")):
        octets = b"".join(bytes.fromhex(line.split("|")[0]) for line in dump.splitlines())
        if kind == "LPDU":
            verdicts[-1].lpdus.append(octets)
        else:
            verdicts.append(Verdict(octets, int(bit_rate), 1 if length == "S" else 2, []))
    return verdicts


def _decode(path, options):
    source = ["--iq-file", path, "--sample-format", "CS16", "--sample-rate", str(DUMPHFDL_RATE_HZ)]
    tuning = ["--centerfreq", _CHANNEL_KHZ, _CHANNEL_KHZ]
    command = ["dumphfdl", *source, "--fft-threads", "1", *options, *tuning]
    return _run(command, patience_s=20 + Path(path).stat().st_size / 1e6)


def _run(command, patience_s):
    """dumphfdl 1.7.0 has been seen to hang on a file that it otherwise decodes, so try twice."""
    run = partial(subprocess.run, command, capture_output=True, check=True, timeout=patience_s)
    try:
        return run().stdout
    except subprocess.TimeoutExpired:
        return run().stdout
