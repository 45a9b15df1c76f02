"""Runs commands and uploads files over a console that loses and adds characters.

A command and its output each cross with a checksum, and a damaged one is sent again. It takes only
what the smallest BusyBox of a Yocto image has.
"""

import base64
import contextlib
import gzip
import hashlib
import re
import secrets
import threading
import time
from collections.abc import Callable
from functools import cached_property

from aerorig.core.errors import BenchError
from aerorig.targets.board.log import ConsoleLog
from aerorig.targets.board.settings import Access
from aerorig.targets.board.shell import Progress, UnresponsiveError
from aerorig.targets.serial.channel import ConsoleChannel
from aerorig.targets.serial.login import Login
from aerorig.targets.serial.port import INTERRUPT, STOP, STOP_LINE, Port
from aerorig.targets.transport import Channel, describe_exit

_RUNNER = (
    "unset HISTFILE TMOUT; stty -echo; _aerorig() { "
    'if [ "$(printf %s "$1$3" | md5sum | cut -c1-32)" = "$2" ]; then echo; echo "@S $1"; '
    '_o=$({ (eval "$(printf "$3")") 2>&1; echo; echo $?; } | tr -cd "\\12\\40-\\176"); '
    'echo "@O $1"; echo "$_o"; echo "@Z $1 $(echo "$_o" | md5sum)"; fi 3>&1; }'
)
"""Takes a tag, a checksum and a command as printf's format. Its file 3 is the console."""
_LONGEST_LINE = 1000
"""BusyBox's shell reads lines of up to 1024 characters."""
_LONGEST_OUTPUT = 30_000
_PATIENCE_S = (1, 2, 2, 4, 4, 8, 8)
"""For each attempt, how long the shell has to take the command up, beyond what it usually takes."""

_BLOCK_BYTES = 1024
_MOST_BLOCKS = 64
_UPLOAD_ATTEMPTS = 10
_ROW_BYTES = 192
_END_OF_ROWS = f"\n{STOP_LINE}\n{STOP_LINE}\n".encode()
"""Rows begin with `#`, so any that reach the shell itself are comments."""


class SerialShell:
    def __init__(self, access: Access, log: ConsoleLog, booting: bool) -> None:
        password = access.password()
        log.hide(password)
        log.forget_tail()
        log.note(f"opening {access.console} at {access.baud} baud")
        self._turn = threading.Lock()
        self._port = Port(access, log)
        self._login = Login(self._port, access, password)
        self._usual_s = 0.0
        self._patience_s = iter(_PATIENCE_S[1:])
        try:
            self._login.reach_shell(self._prepare, booting)
        except BaseException:
            self._port.close()
            raise

    def run(self, command: str, *, logged: bool = True) -> str:
        if logged:
            self._port.log.note(command)
        status, output = self._run(command)
        for line in output.encode().splitlines() if logged or status else ():
            self._port.log.heard(line)
        if status:
            raise BenchError(f"`{command}` ended with {describe_exit(status)}")
        return output

    def put(self, content: bytes, path: str, progress: Progress) -> None:
        """Send it packed, in parts that shrink when one is damaged and grow when none is."""
        packed = gzip.compress(content, compresslevel=6, mtime=0)
        sent, blocks, failures = 0, _MOST_BLOCKS // 8, 0
        self._port.log.note(f"uploading {len(content)} bytes to {path}")
        progress(0, len(packed))
        while sent < len(packed):
            part = packed[sent : sent + blocks * _BLOCK_BYTES]
            if self._put_part(part, path, sent // _BLOCK_BYTES):
                sent, blocks, failures = sent + len(part), min(2 * blocks, _MOST_BLOCKS), 0
                progress(sent, len(packed))
                continue
            self._port.log.note("that part arrived damaged")
            blocks, failures = max(blocks // 4, 1), failures + 1
            if failures == _UPLOAD_ATTEMPTS:
                raise BenchError(f"a part of the upload was damaged {failures} times running")
        self.run(
            f"[ ! -f {path}.gz ] || {{ gunzip <{path}.gz >{path} && rm {path}.gz {path}.part; }}"
        )

    def start_agent(self, command: str) -> Channel:
        self._port.log.note(f"{command} --console")
        # Once the agent has ended, the loop says how, and keeps requests from reaching the shell.
        self._begin(
            f"{command} --console >&3 2>&3; s=$?; "
            f'while echo "@D $s $s" >&3; read -r l && [ "$l" != "{STOP_LINE}" ]; do :; done'
        )
        return ConsoleChannel(self._port)

    def close(self) -> None:
        """Leave the console as it was found: logged out, or at a prompt that echoes."""
        with contextlib.suppress(BenchError):
            if self._interrupt():
                self._port.write(b"stty echo; exit\n" if self._login.logged_in else b"stty echo\n")
                list(self._port.lines(0.1))
        self._port.close()

    def _prepare(self) -> bool:
        """Define the runner, unless characters of it were lost, and see whether it works."""
        self._port.write(
            f"_r='{_RUNNER}'; [ ${{#_r}} = {len(_RUNNER)} ] && eval \"$_r\"\n".encode()
        )
        patience_s = next(self._patience_s, _PATIENCE_S[-1])
        tag = self._type("true", patience_s)
        return tag is not None and self._result(tag, self._port.silence_s) is not None

    def _run(self, command: str, rows: bytes = b"") -> tuple[int, str]:
        within_s = self._port.silence_s + self._port.duration_s(len(rows))
        with self._turn:
            for attempt in range(len(_PATIENCE_S)):
                tag = self._begin(command)
                self._port.write(rows)
                if result := self._result(tag, within_s * (attempt + 1)):
                    return result
                self._port.log.note("a command's output was damaged or late")
                self._interrupt()
        raise BenchError(f"the console damaged the output of `{command}` every time")

    def _begin(self, command: str) -> str:
        for patience_s in _PATIENCE_S:
            if tag := self._type(command, patience_s):
                return tag
            self._port.log.note("the shell did not take that up")
            self._interrupt()
        raise UnresponsiveError("the board's shell has stopped answering")

    def _type(self, command: str, patience_s: float) -> str | None:
        """Give the command's tag if it starts. The line's own echo can't pass for that."""
        tag, text = secrets.token_hex(3), _for_printf(command.encode()).decode()
        line = f"_aerorig {tag} {_checksum((tag + text).encode())} '{text}'\n"
        if len(line) > _LONGEST_LINE:
            raise BenchError(f"`{command}` is too long for a console; choose a shorter `folder`")
        self._port.write(line.encode())
        typed_s = time.monotonic()
        within_s = patience_s + 3 * self._usual_s + self._port.duration_s(2 * _LONGEST_LINE)
        if not any(f"@S {tag}".encode() in each for each in self._port.lines(within_s, _is_mark)):
            return None
        self._usual_s = min(time.monotonic() - typed_s, _PATIENCE_S[-1])
        return tag

    def _result(self, tag: str, within_s: float) -> tuple[int, str] | None:
        for line in self._port.lines(within_s, _is_mark):
            if f"@O {tag}".encode() in line:
                return self._output(tag)
            if f"@Z {tag}".encode() in line:
                break
        return None

    def _output(self, tag: str) -> tuple[int, str] | None:
        lines: list[bytes] = []
        for line in self._port.lines(self._port.duration_s(_LONGEST_OUTPUT) + 3, lambda _: True):
            if f"@Z {tag}".encode() not in line:
                lines.append(line)
            elif _checksum(b"".join(each + b"\n" for each in lines)).encode() in line:
                return int(lines[-1]), b"\n".join(lines[:-1]).decode()
            else:
                break
        for line in lines:  # What damaged it may be a kernel line.
            self._port.log.heard(line)
        return None

    def _interrupt(self) -> bool:
        """Stop what is running, and say whether a prompt came back."""
        return self._brings_prompt(INTERRUPT) or self._brings_prompt(STOP)

    def _brings_prompt(self, keys: bytes) -> bool:
        self._port.end_line()
        self._port.write(keys)
        give_up_s = time.monotonic() + 1.0 + self._usual_s
        while time.monotonic() < give_up_s:
            list(self._port.lines(0.05, _is_mark))
            if self._port.unfinished_line.endswith(b" "):
                return True
        return False

    def _put_part(self, part: bytes, path: str, first_block: int) -> bool:
        encode: Callable[[bytes], bytes]
        encode, decoder = _for_printf, 'while IFS= read -r l; do printf "$l"; done'
        if self._has_base64:
            encode, decoder = base64.b64encode, "base64 -d"
        rows = (part[start : start + _ROW_BYTES] for start in range(0, len(part), _ROW_BYTES))
        _, output = self._run(
            f"f={path}; umask 077; sed -n '/{STOP_LINE}/q;s/^#//p' | {decoder} >\"$f.part\"; "
            'dd if="$f.part" of="$f.gz" '
            f'bs={_BLOCK_BYTES} seek={first_block} 2>&1 | grep dd: || md5sum <"$f.part"',
            b"\n".join(b"#" + encode(row) for row in rows) + _END_OF_ROWS,
        )
        if re.search("No space left|Read-only", output):
            raise BenchError(f"the board can't store the upload: {output.strip()}")
        return _checksum(part) in output

    @cached_property
    def _has_base64(self) -> bool:
        return self._run("echo b2s= | base64 -d")[1].strip() == "ok"


def _for_printf(data: bytes) -> bytes:
    """Give a format from which printf makes `data`, with nothing that a shell would act on."""
    return re.sub(rb"^-|[^\w ./=+,:@-]", lambda found: b"\\%03o" % found[0][0], data)


def _checksum(data: bytes) -> str:
    """Against accidents only. Every BusyBox has md5sum."""
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def _is_mark(line: bytes) -> bool:
    """Whether a line is only the runner's own, or a prompt, and so not worth logging."""
    return re.fullmatch(rb"@[SO] \w{6}|@Z \w{6} \w{32}  -|\S* ?[#$] ", line) is not None
