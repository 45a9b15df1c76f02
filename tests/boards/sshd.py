"""A real sshd on the loopback address, started for each connection as inetd would."""

import os
import signal
import socket
import subprocess
import threading

from tests.boards.machine import SERVERS, USER

PARTS = list(SERVERS.parent.glob("lib/openssh/sshd-*"))
"""Debian 13's sshd starts sshd-session and sshd-auth, and must be told where they were unpacked."""


class Sshd:
    def __init__(self, machine):
        self.machine = machine
        self.boots = 0
        self.hung = False
        folder = machine.folder
        for key in ("host_key", "user_key"):
            subprocess.run(
                ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True
            )
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.02)
        self.known_hosts = folder / "known_hosts"
        self.known_hosts.write_text("board " + (folder / "host_key.pub").read_text())
        (folder / "sshd_config").write_text(
            f'HostKey "{folder}/host_key"\nAuthorizedKeysFile "{folder}/user_key.pub"\n'
            f'StrictModes no\nPasswordAuthentication no\nSetEnv "PATH={machine.bin}"\n'
            + "".join(f'Sshd{each.name[5:]}Path "{each}"\n' for each in PARTS)
        )
        (folder / "ssh_config").write_text(
            f"Host board\nHostName 127.0.0.1\nPort {self._listener.getsockname()[1]}\n"
            f'User {USER}\nIdentityFile "{folder}/user_key"\nIdentitiesOnly yes\n'
            f'HostKeyAlias board\nUserKnownHostsFile "{self.known_hosts}"\n'
            "GlobalKnownHostsFile none\nIdentityAgent none\nKexAlgorithms curve25519-sha256\n"
        )
        self._switch = folder / "power"
        self._servers = []
        self._stopping = False
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def settings(self):
        configuration = self.machine.folder / "ssh_config"
        return {"kind": "ssh", "host": "board", "ssh_config": str(configuration)}

    @property
    def power_cycle(self):
        return f"touch '{self._switch}'; while [ -e '{self._switch}' ]; do sleep 0.02; done"

    def hang(self):
        self.hung = True
        for server in self._servers:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGSTOP)

    def close(self):
        self._stopping = True
        self._thread.join()
        self._power_off()
        self._listener.close()

    def _power_off(self):
        while self._servers:
            server = self._servers.pop()
            server.kill()
            server.wait()

    def _serve(self):
        folder = self.machine.folder
        sshd = f"exec '{SERVERS}/sshd' -i -f '{folder}/sshd_config' -E '{folder}/sshd.log'"
        while not self._stopping:
            if self._switch.exists():
                self._power_off()
                self.boots, self.hung = self.boots + 1, False
                self._switch.unlink()
            try:
                connection, _ = self._listener.accept()
            except TimeoutError:
                continue
            with connection:
                if not self.hung:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._servers.append(
                        self.machine.start(sshd, stdin=connection, stdout=connection)
                    )
