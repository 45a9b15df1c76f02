import os
import re
import subprocess
import sys

import pytest

from tests.usrp.isolation import ROOT, without_network

GRC = ROOT / "flowgraphs" / "grc"
EXAMPLES = ["vdl2_usrp", "hfdl_usrp"]

# An example repeats its burst for ever. This sends it once, on a stepped cable that a busy host
# can't spoil.
ONE_BURST = """
import importlib, sys
import pmt
from aeromodem.usrp import virtual

plain_arguments = virtual.arguments
virtual.arguments = lambda *radio: plain_arguments(*radio) + ",cable=test,stepped=1"
example = importlib.import_module(sys.argv[1])

class OneBurst(getattr(example, sys.argv[1])):
    def start(self):
        self.msg_disconnect((self.strobe, "strobe"), (self.transmitter, "bursts"))
        super().start()
        cable, sender = virtual.Cable("test"), "serial=AIRCRAFT"
        assert cable.advance(0.5, {}, timeout_s=60)
        self.transmitter.modulator._post(pmt.intern("bursts"), self.strobe.msg())
        for tenths in range(6, 39 if sys.argv[1] == "hfdl_usrp" else 19):
            assert cable.advance(tenths / 10, {sender: 1}, timeout_s=60)

example.main(OneBurst)
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("companion")
    environment = os.environ | {"GRC_BLOCKS_PATH": str(GRC), "HOME": str(folder)}
    sources = [GRC / f"{example}.grc" for example in EXAMPLES]
    compiler = without_network(sys.executable, "/usr/bin/grcc", "-o", folder, *sources)
    subprocess.run(compiler, env=environment, check=True, capture_output=True, timeout=240)
    return folder


@pytest.mark.xdist_group("companion")
@pytest.mark.parametrize("example", EXAMPLES)
def test_a_usrp_example_compiles_and_prints_its_frame(example, compiled):
    sent = bytes.fromhex(re.search(r'fromhex\("(\w+)"', (GRC / f"{example}.grc").read_text())[1])
    program = ["timeout", "120", "stdbuf", "-oL", sys.executable, "-c", ONE_BURST, example]
    command = without_network(*program)
    with subprocess.Popen(command, cwd=compiled, stdout=subprocess.PIPE, text=True) as running:
        heard = any(sent[:15].hex(" ") in line for line in running.stdout)
        running.terminate()
    assert heard
