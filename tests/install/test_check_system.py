"""What set-up says before it installs anything. The system's name and its tools are stand-ins."""

import os
import re
import subprocess

import pytest

from tests.install.manual import ROOT

DEBIAN_13 = "ID=debian\nVERSION_CODENAME=trixie\n"
OTHERS = ["ID=fedora\n", "ID=debian\nVERSION_CODENAME=bullseye\n", "ID=ubuntu\nID_LIKE=debian\n"]
# A Rust that set-up unpacked would come before the stand-in.
MAKE_RUN = "make run RUST_LINKS=none"
LACKS_GNU_RADIO = 'case "$*" in *" gnuradio" | *" cmake") exit 1;; esac; printf installed'


@pytest.fixture
def on(tmp_path):
    """Runs a shell command as a user who isn't root. sudo only prints what it was asked."""

    def on(system, command, **tools):
        (tmp_path / "os-release").write_text(system)
        tools = {"sudo": 'echo "sudo $*" >&2', "apt-get": "echo apt-get ran"} | tools
        for name, body in tools.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        as_a_user = "unshare --map-user=1000 --map-group=1000"
        enter = f'mount --bind "$0" /etc/os-release && exec {as_a_user} sh -c "$1" 2>&1'
        return subprocess.run(
            ["unshare", "-rmn", "sh", "-c", enter, tmp_path / "os-release", command],
            cwd=ROOT,
            env=os.environ | {"PATH": f"{tmp_path}:{ROOT}/build/rust:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )

    return on


def test_it_names_what_it_will_install_before_it_calls_sudo(on):
    tools = {"dpkg-query": LACKS_GNU_RADIO, "rustc": "echo rustc 1.63.0"}
    done = on(DEBIAN_13, "ci/check-system /usr/bin/python3", **tools)
    before, sudo, _ = done.stdout.partition("sudo apt-get")

    assert (done.returncode, sudo) == (0, "sudo apt-get")
    assert "depend on: cmake gnuradio\n" in before
    assert "rustc-web" in before


def test_it_is_silent_and_needs_no_sudo_once_everything_is_there(on):
    done = on(DEBIAN_13, "ci/check-system /usr/bin/python3", **{"dpkg-query": "printf installed"})

    assert (done.returncode, done.stdout) == (0, "")


def test_without_sudo_it_gives_an_administrator_a_command_that_removes_nothing(on):
    tools = {"dpkg-query": LACKS_GNU_RADIO, "sudo": "exit 1", "rustc": "echo rustc 1.63.0"}
    done = on(DEBIAN_13, MAKE_RUN, **tools)

    assert done.returncode != 0
    assert "apt-get install --no-remove --no-install-recommends cmake gnuradio\n" in done.stdout
    assert "with rustup" in done.stdout


@pytest.mark.parametrize("system", OTHERS)
def test_another_system_is_told_what_it_lacks_and_nothing_is_installed(on, system):
    done = on(system, MAKE_RUN, cmake="echo cmake version 3.16.3", rustc="echo rustc 1.75.0")

    assert done.returncode != 0
    assert re.findall(r"\(on Debian: ([\w-]+)", done.stdout) == ["cmake", "rustc-web"]
    assert "sudo" not in done.stdout
    assert "apt-get" not in done.stdout


def test_another_system_that_has_everything_may_go_on(on):
    done = on(OTHERS[0], "ci/check-system /usr/bin/python3 && echo x | ci/install-packages")

    assert done.returncode == 0
    assert "sudo" not in done.stdout


def test_each_package_has_a_check_for_other_systems():
    lines = (ROOT / "ci/system-packages.txt").read_text().splitlines()
    packages = {line for line in lines if line and not line.startswith("#")}

    assert packages - set((ROOT / "ci/check-system").read_text().split()) == {"ca-certificates"}
