"""The keys of [client] and [server] that put a user's own stack in the agent's place."""

import shlex
import string
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from aerorig.core.settings import Settings, tls_spelt_out, unknown
from aerorig.targets.host import Host
from aerorig.targets.kit.settings import PLACEHOLDERS as OF_A_KIT
from aerorig.targets.launchers import hides_another, launched, program_named
from aerorig.targets.local_host import LocalHost
from aerorig.targets.udp import Address

PLACEHOLDERS = ("host", "port", "address", "cert", "key", "ca", "crl", "name", "keylog")


def texts(given: object) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list | tuple) else [given])]


class StackSettings(Settings):
    """The keys of a stack that takes no settings from the rig. A kit target shares some."""

    command: tuple[str, ...] | None = None
    """Your program and its arguments, started for each handshake in the bench file's folder. A
    text is split as a shell would split it, but no shell runs it. For a kit target it replaces
    `console`: the program's standard input and output are then the line."""
    address: Address | None = None
    """`PORT`, `HOST:PORT` or `[IPV6]:PORT`. For a server, where it listens; for a client, where
    the rig listens for it. Without `command`, it stands for a device, or a program that you
    start."""
    program: str | None = None
    """The file to name and hash in results. Unset, it is the command's program, also behind `env`
    or an interpreter. Behind a shell script or another wrapper, it is unknown."""
    keylog: str | None = None
    """An NSS key log that the program writes and flushes. Only this session's lines are kept."""
    data: Literal["lines", "echo"] | None = None
    """How the program carries data. With `lines` it sends its standard input and prints what it
    receives. With `echo` it sends back what it receives. Unset, a command has `lines` and an
    address `echo`."""
    patience_s: float = Field(30.0, gt=0, le=3600)
    """How long the stack has to open its port, send its hello, or act on a message or a flaw."""

    reset: tuple[str, ...] | None = None
    """A command that makes a device forget its sessions, and exits with 0 once it is ready
    again."""
    trigger: tuple[str, ...] | None = None
    """A command that makes a client device send its hello."""
    reset_limit_s: float = Field(60.0, gt=0, le=3600)
    """How long `reset`, or a kit target's `flash`, may take."""

    protocol: Literal["dtls", "tls"] | None = None
    """The protocol that the stack speaks. Unset, it is `dtls` if the table has that key, and
    otherwise left open. `tls = "1.3"` is short for `tls` with that version."""
    dtls: Annotated[tuple[Literal["1.2", "1.3"], ...], BeforeValidator(texts)] = ()
    """The versions that the stack is set up for, its first choice first. Suites need this key,
    except of a kit target, which declares its versions and algorithms itself."""
    kex: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    """The key exchanges that it is set up for, its first choice first. Unset, the rig assumes
    X25519MLKEM768, or P-384 in DTLS 1.2."""
    cert: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    """The certificate algorithms that it is set up for, its first choice first. Unset, the rig
    assumes ECDSA-P384."""
    cipher_suite: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    """For a stack that lacks AES-256-GCM: IANA's name of the suite that the agent is to use, or
    a list with one for each version."""
    mutual: bool | None = None
    """Whether the stack presents, or asks for, a client certificate. Unset, a kit target does as
    each test asks, and another stack does not."""

    @model_validator(mode="before")
    @classmethod
    def _tls_is_spelt_out(cls, given: Any) -> Any:
        return tls_spelt_out(given)

    @field_validator("command", "reset", "trigger", "flash", mode="before", check_fields=False)
    @classmethod
    def _split_command(cls, given: object, info: ValidationInfo) -> list[str]:
        known = OF_A_KIT if info.data.get("kind") == "kit" else PLACEHOLDERS
        words = shlex.split(given) if isinstance(given, str) else texts(given)
        if not words or any("\0" in word for word in words):
            raise ValueError("should name a program and its arguments")
        for name in _placeholders(words).difference(known):
            raise ValueError(unknown("placeholder", name, known))
        return words

    @field_validator("address", mode="before")
    @classmethod
    def _parse_address(cls, given: object) -> Address:
        address = Address.parse(str(given))
        if address.port == 0:
            raise ValueError("needs a port from 1 to 65535")
        return address

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.is_kit:
            return self
        if not self.is_own_stack:
            for key in sorted(self.model_fields_set.intersection(StackSettings.model_fields)):
                raise ValueError(f"{key} goes with command or address")
        elif not self.address and not (self.takes("port") or self.takes("address")):
            raise ValueError("command needs {port} or {address}, or else the key address")
        elif not self.command and not self.echoes:
            raise ValueError('data = "lines" needs a command')
        for key in ("reset", "trigger") if self.command else ():
            if getattr(self, key):
                raise ValueError(f"{key} is for a device at an address; the rig restarts a command")
        if "reset_limit_s" in self.model_fields_set and not self.reset:
            raise ValueError("reset_limit_s goes with reset")
        return self

    @property
    def is_kit(self) -> bool:
        return False

    @property
    def is_own_stack(self) -> bool:
        """Whether something other than the agent runs here."""
        return self.is_kit or self.is_black_box

    @property
    def is_black_box(self) -> bool:
        """Whether it is an own stack that takes no settings from the rig, and reports nothing."""
        return bool(self.command or self.address) and not self.is_kit

    def speaks(self, protocol: str) -> bool:
        """A table that names no protocol and no version leaves that open."""
        return protocol == (self.protocol or ("dtls" if self.dtls else protocol))

    @property
    def echoes(self) -> bool:
        return self.data == "echo" or (self.data is None and self.is_black_box and not self.command)

    @property
    def can_restart(self) -> bool:
        return bool(self.command or self.reset or not self.is_black_box)

    def takes(self, placeholder: str) -> bool:
        words = (*(self.command or ()), *(self.reset or ()), *(self.trigger or ()))
        return placeholder in _placeholders(words)

    def can_be_given(self, placeholder: str) -> bool:
        """Say whether the rig chooses this target's `cert`, `ca`, `crl` or `name`."""
        return not self.is_black_box or self.takes(placeholder)

    def describe_stack(self, host: Host) -> dict[str, Any]:
        """Name the program. Its arguments are left out, since they may hold a password."""
        program = self.program or self._program_in_command(host)
        if program:
            name = program.rpartition("/")[2]
        elif self.command:
            name = f"unknown behind {launched(self.command)[0].rpartition('/')[2]}"
        else:
            name = f"unknown at {self.address}"
        return {
            "runs_on": host.runs_on if self.command else "external",
            "program": name,
            # What listens at an address need not be the file that the bench names.
            "sha256": host.sha256(program) if program and self.command else None,
        }

    def _program_in_command(self, host: Host) -> str | None:
        if not (self.command and (program := program_named(self.command))):
            return None
        if not isinstance(host, LocalHost):
            return program
        return None if hides_another(self.command, host.find(program), host.folder) else program


def _placeholders(words: list[str] | tuple[str, ...]) -> set[str]:
    try:
        fields = [field for word in words for field in string.Formatter().parse(word)]
    except ValueError:
        raise ValueError("a brace that opens or closes no placeholder is written twice") from None
    return {
        name + (f"!{conversion}" if conversion else "") + (f":{form}" if form else "")
        for _, name, form, conversion in fields
        if name is not None
    }
