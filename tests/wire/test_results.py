"""What a handshake's result says of suites that the agent doesn't have."""

import pytest

import aerorig
from tests.protocols.dtls.own_stacks import S_CLIENT, S_SERVER, write_bench


@pytest.mark.parametrize(
    ("cipher", "is_read"), [("AES128-SHA", True), ("ARIA128-GCM-SHA256", False)]
)
def test_a_working_session_is_never_blamed_for_what_the_rig_cannot_read(tmp_path, cipher, is_read):
    options = f" -keylogfile {{keylog}} -groups P-384 -cipher ECDHE-ECDSA-{cipher}"
    commands = {"client": S_CLIENT, "server": S_SERVER}
    stacks = {side: {"command": each + options, "dtls": "1.2"} for side, each in commands.items()}
    with aerorig.open_bench(write_bench(tmp_path, **stacks)) as bench:
        result = bench.handshake("packet")
    cause = None if is_read else f"the rig can't decrypt {result.cipher_suite}"
    assert (result.error, result.not_measured.get("alerts")) == (None, cause)
