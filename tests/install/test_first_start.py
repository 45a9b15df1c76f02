import os
import subprocess
import sys
from pathlib import Path


def test_a_new_user_sees_only_the_rig_s_own_messages(tmp_path):
    command = [Path(sys.executable).with_name("aerorig"), "handshake", "--json"]
    new_user = {"PATH": os.defpath, "HOME": str(tmp_path)}
    done = subprocess.run(command, env=new_user, capture_output=True, text=True, check=True)

    assert {line.partition(":")[0] for line in done.stderr.splitlines()} == {"aerorig"}
