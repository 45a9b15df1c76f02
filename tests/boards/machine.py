"""A stand-in board: real programs of this PC, with accounts and a home folder of their own.

They run in private mount and process namespaces, so the PC's accounts stay as they are, and
nothing outlives the first process.
"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from aerorig.targets.local import PC_AGENT

USER = "pilot"
PASSWORD = "cleared 4 takeoff"
SERVERS = Path(__file__).parents[2] / "build/servers/bin"
"""Where `make test-tools` unpacks sshd and ser2net."""
BUSYBOX = shutil.which("busybox")
AS_ROOT = ["--map-root-user", "--map-auto"] if os.geteuid() else []
"""An ordinary user needs several user ids in there, for login and sshd to change between."""
OLD_YOCTO_LACKS = ("base64", "sha256sum")


class Machine:
    def __init__(self, folder, lacking=(), *, own_network=False):
        self._own_network = own_network
        self.folder = folder
        self.home = folder / "home"
        self.bin = folder / "bin"
        self.agent = self.home / ".aerorig" / "aerorig-agent"
        self.home.mkdir(parents=True)
        self.bin.mkdir()
        for applet in set(_output(BUSYBOX, "--list").split()).difference(lacking):
            (self.bin / applet).symlink_to(BUSYBOX)
        hashed = _output(BUSYBOX, "mkpasswd", "-m", "sha256", PASSWORD).strip()
        self._files = {
            "passwd": f"{USER}:x:0:0::{self.home}:{self.bin}/sh\nsshd:x:99:99::/:/bin/false",
            "shadow": f"{USER}:{hashed}:1::::::",
            "group": f"{USER}:x:0:",
            "profile": f"PATH={self.bin}; PS1='{USER}@board:~# '",
        }
        for name, text in self._files.items():
            (folder / name).write_text(text + "\n")

    def use_bash(self):
        """As on Raspberry Pi OS: bash with line editing and a coloured prompt, and GNU's tools."""
        passwd = self._files["passwd"].replace(f"{self.bin}/sh", "/bin/bash")
        (self.folder / "passwd").write_text(passwd + "\n")
        prompt = r"\[\e[01;32m\]\u@pi\[\e[00m\]:\[\e[01;34m\]\w $\[\e[00m\] "
        (self.folder / "profile").write_text(f"PATH=/usr/bin; PS1='{prompt}'\n")

    def preinstall(self, program=PC_AGENT):
        self.agent.parent.mkdir()
        shutil.copy(program, self.agent)

    def start(self, script, **streams):
        mounts = [f"mount --bind {shlex.quote(str(self.folder / x))} /etc/{x}" for x in self._files]
        mounts += ["mount -t tmpfs none /run", "mount -t tmpfs none /var/log", "mkdir /run/sshd"]
        spaces = ["--mount", "--pid", *["--net"] * self._own_network]
        return subprocess.Popen(
            [
                *("setpriv", "--pdeathsig", "KILL"),
                *("unshare", *AS_ROOT, *spaces, "--mount-proc", "--kill-child"),
                *("sh", "-ec", "\n".join([*mounts, script])),
            ],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            start_new_session=True,
            **streams,
        )


def agent_pid(machine):
    for link in Path("/proc").glob("[0-9]*/exe"):
        if os.path.realpath(link) == str(machine.agent):
            return int(link.parent.name)
    raise AssertionError("the agent is not running")


def _output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout
