import os
import subprocess
import sys
from pathlib import Path


def start(home, *arguments, **variables):
    command = [Path(sys.executable).with_name("aerorig"), *arguments]
    new_user = {"PATH": os.defpath, "HOME": str(home), **variables}
    return subprocess.run(command, cwd=home, env=new_user, capture_output=True, encoding="latin-1")


def test_a_new_user_sees_only_the_rig_s_own_messages(tmp_path):
    done = start(tmp_path, "handshake", "--json")

    assert done.returncode == 0
    assert {line.partition(":")[0] for line in done.stderr.splitlines()} == {"aerorig"}


def test_the_timeline_is_shown_in_a_locale_without_its_arrows(tmp_path):
    done = start(tmp_path, "handshake", PYTHONIOENCODING="latin-1")

    assert done.returncode == 0, done.stderr
    assert "ClientHello" in done.stdout


def test_a_missing_library_is_a_fault_of_the_bench(tmp_path):
    (tmp_path / "markupsafe.py").write_text("import gone")
    done = start(tmp_path, "run", PYTHONPATH=str(tmp_path))

    assert done.returncode == 3
    assert "No module named 'gone'; install Aerorig again" in done.stderr
