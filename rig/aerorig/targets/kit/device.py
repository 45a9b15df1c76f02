"""A kit target from one connection to the next: started, flashed, reset, and known again."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from aerorig.core.errors import BenchError, TargetLostError
from aerorig.targets.board.log import telling_if_slow
from aerorig.targets.board.shell import UnresponsiveError
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit import placement
from aerorig.targets.kit.channel import Answer, Channel, SilenceError
from aerorig.targets.kit.declaration import Declaration, read_declaration
from aerorig.targets.kit.frames import Kind, decode
from aerorig.targets.kit.lines import FirmwareError, KitLog, Line, ProgramLine
from aerorig.targets.kit.reach import Reach

Hooks = Sequence[str]
"""By their keys in the bench file."""

_BEFORE_A_HOOK_S = 3.0
"""How long a board that may be running already has to answer."""
_QUIET_S = 1.5
"""A boot loader that counts down prints more often, and any key would stop it."""
_REOPEN_S = 0.2
_LAST_WORDS_S = 0.1


class Device:
    def __init__(self, name: str, reach: Reach, *, may_run_hooks: bool = True) -> None:
        self.name, self.reach = name, reach
        self.log = KitLog()
        self.faulted = False
        """Whether it has failed since it was last reached."""
        self.may_run_hooks = may_run_hooks
        self._known: tuple[Declaration, dict[str, Any]] | None = None
        self._line: Line | None = None
        self._channel: Channel | None = None

    @property
    def is_connected(self) -> bool:
        return self._channel is not None

    @property
    def declared(self) -> Declaration:
        assert self._known
        return self._known[0]

    @property
    def described(self) -> dict[str, Any]:
        assert self._known
        return self._known[1]

    def connect(self, catalogue: Catalogue) -> None:
        """Reach it, with whichever hooks that takes. It must be the firmware that it was before."""
        if self.is_connected:
            return
        self.log.forget_tail()
        with self._faults("could not be reached"), telling_if_slow(f"Waiting for {self.name}"):
            declared = self._bring_up(catalogue)
            group = self._line.group if isinstance(self._line, ProgramLine) else None
            known = declared, placement.describe(self.reach, declared, group)
            if known != (self._known or known):
                raise BenchError("it is no longer the firmware that this run began with")
        self._known, self.faulted = known, False

    def request(self, task: str, kind: Kind, payload: bytes = b"") -> Answer:
        """`task` says what it is doing, for the message of a fault."""
        with self.at(task):
            if not self._channel:
                raise TargetLostError("its line has been closed")
            return self._channel.request(kind, payload)

    @contextmanager
    def at(self, task: str) -> Iterator[None]:
        """A fault in here ends the connection, and gets the console's last lines."""
        with self._faults(f"failed while {task}"):
            try:
                yield
            except SilenceError as silence:
                dead_line = "" if self.reach.given_command else ", or its line is dead"
                raise FirmwareError(
                    f"{silence}, so it has hung{dead_line}; if it needs longer, raise `silence_s`"
                ) from None

    def disconnect(self) -> None:
        if self._channel and self._channel.resends:
            self.log.note(
                f"frames sent again, as it was busy or they were lost: {self._channel.resends}"
            )
        line, self._line, self._channel = self._line, None, None
        if line:
            line.close()

    @contextmanager
    def _faults(self, what: str) -> Iterator[None]:
        try:
            yield
        except BenchError as error:
            self.faulted = True
            self._hear_last_words()
            self.disconnect()
            self.log.note(f"fault: {error}")
            kind = TargetLostError if isinstance(error, UnresponsiveError) else type(error)
            raise kind(self.log.with_tail(f"{self.name} {what}: {error}")) from None

    def _hear_last_words(self) -> None:
        try:
            for _ in self._line.lines(_LAST_WORDS_S) if self._line else ():
                pass
        except BenchError:
            return

    def _bring_up(self, catalogue: Catalogue) -> Declaration:
        """Try it as it is, then after a reset, and then, at the run's start, freshly flashed."""
        wanted, hooks = self.reach.firmware_sha256(), self.reach.hooks if self.may_run_hooks else {}
        reset = ["reset"] if "reset" in hooks else []
        tries: list[Hooks] = [] if self.faulted and reset else [[]]
        tries += [reset] if reset else []
        tries += [["flash", *reset]] if "flash" in hooks and not self._known else []
        while True:
            names = tries.pop(0)
            try:
                channel = self._greet(names, is_last_try=not tries)
                declared = read_declaration(channel.request(Kind.DESCRIBE), catalogue)
            except (SilenceError, UnresponsiveError) as error:
                if tries:
                    continue
                advice = self._advice(names) if isinstance(error, SilenceError) else ""
                raise BenchError(f"{error}{advice}") from None
            if wanted in (None, declared.image_sha256) or not self.may_run_hooks:
                return declared
            if not (tries := [each for each in tries if "flash" in each]):
                raise BenchError(self._other_firmware(declared, was_flashed="flash" in names))

    def _greet(self, hooks: Hooks, *, is_last_try: bool) -> Channel:
        """The line is closed while a hook runs, since a flashing tool may need the same port."""
        access = self.reach.access
        self.disconnect()
        for name in hooks:
            self.log.announce(f"Running `{name}` for {self.name}")
            self.reach.run_hook(name, self.log)
        within_s = access.silence_s
        if hooks:
            within_s = self._await_boot(time.monotonic() + access.boot_s)
        else:
            self._line = self.reach.open_line(self.log)
        if not (is_last_try or self.reach.given_command):
            within_s = min(within_s, access.silence_s if hooks else _BEFORE_A_HOOK_S)
        assert self._line
        self._channel = Channel(self._line, access.silence_s)
        self._channel.sync(within_s)
        return self._channel

    def _await_boot(self, give_up_s: float) -> float:
        """Open the line, and keep quiet while the board talks. Give the time that is left."""
        while not self._line:
            try:
                self._line = self.reach.open_line(self.log)
            except UnresponsiveError:  # A USB adapter comes back a moment after its board.
                if time.monotonic() > give_up_s:
                    raise
                time.sleep(_REOPEN_S)
        speak_by_s = (time.monotonic() + give_up_s) / 2
        while time.monotonic() < speak_by_s:
            line = next(self._line.lines(_QUIET_S), None)
            if line is None or decode(line):
                break
        return max(_BEFORE_A_HOOK_S, round(give_up_s - time.monotonic()))

    def _advice(self, hooks: Hooks) -> str:
        if hooks:
            return f" after `{hooks[0]}`"
        if self.reach.given_command:
            return "; its command must run `aerorig_serve` on standard input and output"
        return "; check `console` and `baud`, and reset the board or give it a `reset` command"

    def _other_firmware(self, declared: Declaration, *, was_flashed: bool) -> str:
        assert self.reach.firmware
        name, size = self.reach.firmware.name, self.reach.firmware.stat().st_size
        if not declared.image_sha256:
            return f"its port has no `image`, so nothing shows that it runs {name}"
        advice = "also after `flash`" if was_flashed else "flash it, or give it a `flash` command"
        return (
            f"it runs an image of {declared.image_bytes:,} bytes with the SHA-256 "
            f"{declared.image_sha256[:12]}…, and not {name}, which has {size:,} bytes; {advice}"
        )
