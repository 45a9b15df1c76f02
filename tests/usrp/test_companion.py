import os
import re
import subprocess
import sys

import pytest

from tests.usrp.isolation import ROOT, without_network

GRC = ROOT / "flowgraphs" / "grc"
EXAMPLES = ["vdl2_usrp", "hfdl_usrp"]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("companion")
    environment = os.environ | {"GRC_BLOCKS_PATH": str(GRC), "HOME": str(folder)}
    sources = [GRC / f"{example}.grc" for example in EXAMPLES]
    compiler = without_network(sys.executable, "/usr/bin/grcc", "-o", folder, *sources)
    subprocess.run(compiler, env=environment, check=True, capture_output=True, timeout=240)
    return folder


@pytest.mark.xdist_group("realtime")
@pytest.mark.parametrize("example", EXAMPLES)
def test_a_usrp_example_compiles_and_prints_its_frame(example, compiled):
    # The example repeats its burst, so one that a busy host spoils only costs time.
    sent = bytes.fromhex(re.search(r'fromhex\("(\w+)"', (GRC / f"{example}.grc").read_text())[1])
    program = ["timeout", "120", "stdbuf", "-oL", sys.executable, compiled / f"{example}.py"]
    with subprocess.Popen(without_network(*program), stdout=subprocess.PIPE, text=True) as running:
        heard = any(sent[:15].hex(" ") in line for line in running.stdout)
        running.terminate()
    assert heard
