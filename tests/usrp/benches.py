"""Bench files with radios, and the command inside the empty network namespace."""

import json
import os
import subprocess

from aerorig.bench.radio_lock import FOLDER_VARIABLE
from tests import forked
from tests.conftest import Finished
from tests.usrp.isolation import without_network

B210S = {
    "frequency_hz": 136_975_000,
    "aircraft": "type=b200,serial=NOBODY1",
    "ground": "type=b200,serial=NOBODY2",
    "path": "cabled",
    "attenuation_db": 50,
    "tx_gain_db": 65,
    "rx_gain_db": 30,
}


def virtual(aircraft="", ground="", **changes):
    """A stepped VHF pair. `aircraft` and `ground` are further device arguments."""
    radios = {
        "aircraft": f"type=soapy,driver=aerorig,serial=V1,{aircraft}",
        "ground": f"type=soapy,driver=aerorig,serial=V2,{ground}",
    }
    return B210S | radios | {"virtual_clock": "stepped"} | changes


def emulated(aircraft="", ground="", **changes):
    """A stepped VHF pair of N210s, through UHD's usrp2 driver."""
    radios = {
        "aircraft": f"type=usrp2,addr=127.210.0.2,{aircraft}",
        "ground": f"type=usrp2,addr=127.210.0.3,{ground}",
    }
    return virtual(daughterboard="wbx", tx_gain_db=10, rx_gain_db=15) | radios | changes


def write_bench(folder, table, link="vhf", *, before="", after=""):
    """A value of None leaves its key out."""
    lines = [f"{key} = {json.dumps(value)}" for key, value in table.items() if value is not None]
    path = folder / "lab.toml"
    path.write_text("\n".join([before, f"[radio.{link}]", *lines, after]))
    return str(path)


def start(folder, *arguments):
    return subprocess.Popen(
        without_network(forked.AERORIG, *arguments),
        cwd=folder,
        env=os.environ | {FOLDER_VARIABLE: str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run(folder, *arguments):
    locks = {FOLDER_VARIABLE: str(folder)}
    done = forked.run(folder, *arguments, launcher=without_network(), variables=locks)
    assert "Traceback" not in done.stderr, done.stderr
    return Finished(done.returncode, done.stdout, done.stderr)
