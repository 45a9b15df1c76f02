"""The keys of [client] and [server] that put a user's own stack in the agent's place."""

import shlex
import string
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from aerorig.core.settings import Settings, tls_spelt_out, unknown
from aerorig.targets.host import Host
from aerorig.targets.kit.settings import PLACEHOLDERS as OF_A_KIT
from aerorig.targets.udp import Address

PLACEHOLDERS = ("host", "port", "address", "cert", "key", "ca", "crl", "name", "keylog")


def texts(given: object) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list | tuple) else [given])]


class StackSettings(Settings):
    """docs/tasks/own-stack.md and docs/tasks/own-stack.md describe each key."""

    command: tuple[str, ...] | None = None
    address: Address | None = None
    program: str | None = None
    keylog: str | None = None
    data: Literal["lines", "echo"] | None = None
    patience_s: float = Field(30.0, gt=0, le=3600)

    reset: tuple[str, ...] | None = None
    trigger: tuple[str, ...] | None = None
    reset_limit_s: float = Field(60.0, gt=0, le=3600)

    protocol: Literal["dtls", "tls"] | None = None
    dtls: Annotated[tuple[Literal["1.2", "1.3"], ...], BeforeValidator(texts)] = ()
    kex: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    cert: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    cipher_suite: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    mutual: bool | None = None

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
        program = self.program or (self.command[0] if self.command else None)
        return {
            "runs_on": host.runs_on if self.command else "external",
            "program": program.rpartition("/")[2] if program else f"unknown at {self.address}",
            # What listens at an address need not be the file that the bench names.
            "sha256": host.sha256(program) if program and self.command else None,
        }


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
