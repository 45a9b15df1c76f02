"""Gets from whatever state a console is in to a shell."""

import re
import time
from collections.abc import Callable
from typing import Literal

from aerorig.core.errors import BenchError
from aerorig.targets.board.settings import Access
from aerorig.targets.board.shell import UnresponsiveError
from aerorig.targets.serial.port import INTERRUPT, STOP, Port

Prompt = Literal["login", "password", "loader", "shell"]

_PROMPTS: dict[Prompt, re.Pattern[bytes]] = {
    # A kernel line may follow a prompt, with nothing between.
    "login": re.compile(rb"(?<!Last )(?<!failed )login: ?($|\[)"),
    "password": re.compile(rb"[Pp]assword: ?($|\[)"),
    "loader": re.compile(rb"^(=>|U-Boot>) $"),
    "shell": re.compile(rb"[#$] ($|\[ *\d+\.\d+\])"),
}
_REFUSAL = re.compile(rb"Login incorrect|Authentication failure")
_ATTEMPTS = 3
"""A typed character may be lost, so one refusal doesn't show that the password is wrong."""
_SETTLE_S = 0.15
_NUDGE_S = 2.0
_CHECKING_S = 15.0
"""A slow board takes this long over a password and its welcome."""


class Login:
    def __init__(self, port: Port, access: Access, password: str | None) -> None:
        self.logged_in = False
        """Whether the rig gave a name, as against finding a shell."""
        self._port = port
        self._access = access
        self._user = access.user or "root"
        self._password = password
        self._refusals = 0
        self._refused = False
        self._heard = False

    def reach_shell(self, is_shell: Callable[[], bool], booting: bool) -> None:
        # Any key would stop U-Boot's countdown, so a booting board is only listened to.
        prompt = self._await_prompt(self._access.boot_s) if booting else None
        give_up_s = time.monotonic() + self._access.silence_s
        latest_s = give_up_s + self._access.boot_s
        prompt = prompt or self._nudge()
        while time.monotonic() < (latest_s if self._heard else give_up_s):
            if prompt == "loader":
                raise UnresponsiveError("the board is at U-Boot's prompt, not in Linux")
            if prompt == "login":
                prompt = self._log_in()
            elif prompt == "password":
                # Left by someone else, or by a line that wasn't meant as a name.
                prompt = self._type(b"\n", _CHECKING_S)
            elif is_shell():
                return
            else:
                self._port.log.announce(f"Waiting for a shell on {self._access.console}")
                prompt = self._nudge()
        if self._heard:
            raise UnresponsiveError("no shell answers on the console; is `baud` right?")
        raise UnresponsiveError(f"the board has been silent for {self._access.silence_s:g} s")

    def _log_in(self) -> Prompt | None:
        self._port.log.note(f"logging in as {self._user}")
        # What was typed into a login prompt by mistake is refused too, and doesn't count.
        self.logged_in, self._refused = True, False
        prompt = self._type(f"{self._user}\n".encode(), _CHECKING_S)
        if prompt == "password" and self._password is None:
            prompt = self._type(b"\n", _CHECKING_S)
        elif prompt == "password":
            self._port.log.note("typing the password")
            prompt = self._type(f"{self._password}\n".encode(), _CHECKING_S, secret=True)
        self._refusals += self._refused
        if self._refusals >= _ATTEMPTS:
            advice = "check `user`, and the variable that `password_env` names"
            if self._password is None:
                advice = "it wants a password, so name a variable that holds it in `password_env`"
            raise BenchError(f"the board refused {self._user}'s login: {advice}")
        return prompt

    def _nudge(self) -> Prompt | None:
        """Stop whatever an earlier run left behind, and ask for a prompt."""
        return self._type(INTERRUPT + b"\n", _NUDGE_S) or self._type(STOP, _NUDGE_S)

    def _type(self, text: bytes, within_s: float, *, secret: bool = False) -> Prompt | None:
        self._port.end_line()
        self._port.write(text)
        return self._await_prompt(within_s, secret=secret)

    def _await_prompt(self, within_s: float, *, secret: bool = False) -> Prompt | None:
        """Give the last prompt, once no other follows it."""
        give_up_s = time.monotonic() + within_s
        prompt: Prompt | None = None
        while time.monotonic() < give_up_s:
            seen = self._port.unfinished_line
            # A board that echoes may show the password, whole or in part, in the first line.
            lines = list(self._port.lines(_SETTLE_S, _first_only() if secret else None))
            secret = secret and not lines
            self._refused = self._refused or any(map(_REFUSAL.search, lines))
            if self._port.unfinished_line != seen:
                lines.append(self._port.unfinished_line)
            self._heard = self._heard or any(lines)
            found = [name for x in lines for name, shape in _PROMPTS.items() if shape.search(x)]
            if prompt and not found:
                break
            prompt = found[-1] if found else None
        return prompt


def _first_only() -> Callable[[bytes], bool]:
    answers = iter([True])
    return lambda _: next(answers, False)
