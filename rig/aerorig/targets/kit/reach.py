"""A kit target's line and hooks, as the bench file gives them."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.board.models import BUILT
from aerorig.targets.board.settings import Access
from aerorig.targets.kit.lines import KitLog, Line, ProgramLine
from aerorig.targets.kit.settings import KitSettings
from aerorig.targets.local_host import LocalHost
from aerorig.targets.serial.port import Port
from aerorig.targets.transport import describe_exit

_POLL_S = 0.02
_NO_RAW_IMAGE = {b"\x7fELF": "an ELF file", b":02000004": "Intel HEX", b":10": "Intel HEX"}


@dataclass(frozen=True)
class Reach:
    access: Access
    kit: KitSettings
    folder: Path
    given_command: Sequence[str]
    given_program: str | None
    reset: Sequence[str]
    hook_limit_s: float

    @property
    def pc(self) -> LocalHost:
        return LocalHost(self.folder)

    @property
    def firmware(self) -> Path | None:
        if not self.kit.firmware:
            return None
        return self.folder / Path(str(self.kit.firmware).replace("{share}", str(BUILT)))

    @property
    def command(self) -> list[str]:
        return self._filled(self.given_command)

    @property
    def program(self) -> str | None:
        return self.given_program and self.given_program.replace("{share}", str(BUILT))

    @property
    def hooks(self) -> dict[str, Sequence[str]]:
        given = {"reset": self.reset, "flash": self.kit.flash}
        return {name: words for name, words in given.items() if words}

    def firmware_sha256(self) -> str | None:
        if not (file := self.firmware):
            return None
        _require_built(str(file))
        try:
            image = file.read_bytes()
        except OSError as error:
            raise UsageError(f"can't read the firmware {file}: {error.strerror}") from None
        for form in (form for start, form in _NO_RAW_IMAGE.items() if image.startswith(start)):
            raise UsageError(
                f"the firmware {file.name} is {form}; give the raw image, as `objcopy -O binary` "
                "writes it"
            )
        return hashlib.sha256(image).hexdigest()

    def open_line(self, log: KitLog) -> Line:
        if not self.given_command:
            return Port(self.access, log)
        for word in self.command:
            _require_built(word)
        return ProgramLine(self.pc, self.command, log)

    def run_hook(self, name: str, log: KitLog) -> None:
        """The command is never repeated anywhere, since it may hold a password."""
        give_up_s, output = time.monotonic() + self.hook_limit_s, b""
        with self.pc.run(self._filled(self.hooks[name])) as process:
            while (status := process.status) is None and time.monotonic() < give_up_s:
                output += (news := process.read())
                time.sleep(0 if news else _POLL_S)
            output += process.read()
        for line in output.splitlines():
            log.heard(line)
        if status is None:
            raise BenchError(
                f"`{name}` did not end within `reset_limit_s`, {self.hook_limit_s:g} s"
            )
        if status:
            raise BenchError(f"`{name}` ended with {describe_exit(status)}")

    def _filled(self, words: Sequence[str]) -> list[str]:
        return [word.format(firmware=self.firmware, share=BUILT) for word in words]


def _require_built(word: str) -> None:
    """The Makefile builds the files of a shipped bench."""
    if word.startswith(f"{BUILT}/") and not Path(word).exists():
        raise BenchError(
            f"there is no {word}; the comment at the top of the bench file says which `make` "
            "command builds it"
        )
