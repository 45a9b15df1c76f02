"""A board's shell by way of the system's SSH client, with the user's own configuration."""

import math
import re
import shlex
import threading
from contextlib import closing

from aerorig.core.errors import BenchError
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.board.shell import Progress, UnresponsiveError
from aerorig.targets.child import Child
from aerorig.targets.transport import Channel, describe_exit

_SSH_FAILED = 255
_UNANSWERED_PROBES = 3
_COMMAND_TIMEOUT_S = 300.0
_CHUNK_BYTES = 1 << 16
_BEGIN = "aerorig: begin"
"""Parts a command's output from whatever the account's start-up files print."""
_END = "aerorig: end"
_REFUSALS = {
    r"Host key verification failed": "the board's host key is unknown or has changed; "
    "run `ssh {host}` once, and check the key",
    r"Permission denied|Too many authentication failures": "the board refused the login, and the "
    "rig types no SSH password; `ssh-copy-id {host}` installs your key",
    r"Can't open user config|[Bb]ad configuration option|Unable to negotiate|invalid characters": (
        "ssh can't connect to {host} with its configuration"
    ),
}


class SshShell:
    def __init__(self, access: Access, log: ConsoleLog, booting: bool) -> None:
        assert access.host
        self._host = access.host
        self._log = log
        options = (
            "BatchMode=yes",
            f"ConnectTimeout={math.ceil(access.silence_s)}",
            f"ServerAliveInterval={math.ceil(access.silence_s / _UNANSWERED_PROBES)}",
            f"ServerAliveCountMax={_UNANSWERED_PROBES}",
        )
        self._ssh = ["ssh", "-T", *(f"-o{option}" for option in options)]
        self._ssh += ["-F", str(access.ssh_config)] if access.ssh_config else []
        self._ssh += ["-l", access.user] if access.user else []
        self._ssh += ["--", access.host]
        self._turn = threading.Lock()
        self._refusal: str | None = None
        log.forget_tail()
        log.note(f"ssh {access.host}")
        self._shell = self._start("exec sh")

    def run(self, command: str, *, logged: bool = True) -> str:
        if logged:
            self._log.note(command)
        request = f'(eval {shlex.quote(command)}) </dev/null 2>&1; s=$?; echo; echo "{_END} $s"'
        with self._turn:
            lines = [self._shell.exchange(request.encode(), _COMMAND_TIMEOUT_S)]
            while not lines[-1].startswith(_END.encode()):
                lines.append(self._shell.read_line(_COMMAND_TIMEOUT_S))
        status = int(lines.pop().split()[-1])
        for line in lines if logged or status else ():
            self._log.heard(line)
        if status:
            raise BenchError(f"`{command}` ended with {describe_exit(status)}")
        return b"\n".join(lines).decode(errors="replace")

    def put(self, content: bytes, path: str, progress: Progress) -> None:
        self._log.note(f"uploading {len(content)} bytes to {path}")
        with closing(self._start(f"umask 077; cat >{path} && echo")) as upload:
            for sent in range(0, len(content), _CHUNK_BYTES):
                progress(sent, len(content))
                upload.write(content[sent : sent + _CHUNK_BYTES], _COMMAND_TIMEOUT_S)
            upload.end_input()
            upload.read_line(_COMMAND_TIMEOUT_S)
        progress(len(content), len(content))

    def start_agent(self, command: str) -> Channel:
        self._log.note(command)
        # With `exit`, the shell outlives the agent, and so can report a signal.
        return self._start(f"{command}; exit $?", "the agent")

    def close(self) -> None:
        self._shell.close()

    def _start(self, command: str, name: str = "the board's shell") -> Child:
        try:
            session = _Session(
                [*self._ssh, f"echo; echo '{_BEGIN}'; {command}"], self._hear_complaint, name
            )
        except OSError as error:
            raise BenchError(f"can't start ssh: {error.strerror}; install openssh-client") from None
        try:
            while session.read_line(_COMMAND_TIMEOUT_S) != _BEGIN.encode():
                pass
        except BenchError:
            session.close()
            if self._refusal:
                raise BenchError(self._refusal) from None
            raise UnresponsiveError(f"ssh can't reach {self._host}") from None
        return session

    def _hear_complaint(self, line: bytes) -> None:
        self._log.heard(line)
        for pattern, advice in _REFUSALS.items():
            if re.search(pattern.encode(), line):
                self._refusal = advice.format(host=self._host)


class _Session(Child):
    def explain(self, status: int) -> BenchError:
        if status == _SSH_FAILED:
            return UnresponsiveError("the SSH connection was lost")
        return super().explain(status)
