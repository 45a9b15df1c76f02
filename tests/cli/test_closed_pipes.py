"""A reader that goes away, as `head` does, changes no exit code."""

import os
import subprocess

import pytest

from tests.evidence.running import AERORIG


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("handshake --link packet --runs 2 --json", 0),
        ("handshake --link packet", 0),
        ("handshake --link packet --dtls-option server_issuer=untrusted", 1),
        ("handshake --link nowhere", 2),
        ("run smoke --include security", 0),
    ],
)
def test_the_exit_code_is_the_command_s_own(tmp_path, command, code):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = subprocess.run([AERORIG, *command.split()], cwd=tmp_path, stdout=pipe, stderr=pipe)

    assert done.returncode == code
