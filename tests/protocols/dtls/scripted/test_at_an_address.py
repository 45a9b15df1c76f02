"""A device at an address only echoes, and outlives each trial."""

import os
import subprocess

import pytest

from aerorig.protocols.dtls.endpoints.program import free_address
from aerorig.targets.local_host import LocalHost
from tests.peers.stacks import build
from tests.protocols.dtls.own_stacks import wait_for, write_bench

pytestmark = pytest.mark.long


@pytest.fixture
def run_on_device(aerorig, tmp_path):
    """Its output is its own input, which makes the test peer an echo."""

    def run(bug, *cases):
        aerorig("certs", "--out", "pki")
        address = free_address(host := LocalHost(tmp_path))
        command = [build("mbedtls"), "server", address.host, str(address.port), "--bug", bug]
        command += ["--cert", "pki/server.pem", "--key", "pki/server.key"]
        server = {"address": str(address), "dtls": "1.2", "patience_s": 5}
        bench = write_bench(tmp_path, certificates="pki", server=server)
        tags = [word for each in cases for word in ("--include", f"id:PROT-{each}-1.2-SERVER")]
        reader, writer = os.pipe()
        with subprocess.Popen(command, cwd=tmp_path, stdin=reader, stdout=writer) as device:
            try:
                wait_for(lambda: address.port in host.udp_ports())
                return aerorig("run", "protocol", "--bench", bench, *tags, "--json").lines
            finally:
                device.kill()
                os.close(reader)
                os.close(writer)

    return run


def test_a_sound_device_passes_one_case_after_another(run_on_device):
    lines = run_on_device("none", "001", "101", "401", "505", "516", "608", "611")

    assert [each["verdict"] for each in lines] == ["passed"] * 7


@pytest.mark.parametrize(
    ("bug", "case", "finding"),
    [
        ("no-replay-window", "516", "accepted that data 2 times"),
        ("empty-fragment-blocks", "613", "it hung"),
        ("fragment-overflow", "614", "stopped listening"),
    ],
)
def test_a_broken_device_fails(run_on_device, bug, case, finding):
    [line] = run_on_device(bug, case)

    assert line["verdict"] == "failed"
    assert finding in line["message"]
