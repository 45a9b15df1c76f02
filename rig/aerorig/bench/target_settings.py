"""One side's table of the bench file: what runs there, and how it is reached."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import PrivateAttr, model_validator

from aerorig.bench.own_stack import StackSettings
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.targets.board.settings import Access
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit.declaration import ROLES, Declaration
from aerorig.targets.kit.settings import KitSettings

if TYPE_CHECKING:
    from aerorig.targets.kit.reach import Reach

_NOT_FOR_A_KIT = ("address", "keylog", "data", "trigger", "protocol")
_DECLARED = ("dtls", "kex", "cert", "cipher_suite")


class TargetSettings(StackSettings, KitSettings, Access):
    _declared: Declaration | None = PrivateAttr(None)

    @property
    def is_kit(self) -> bool:
        return self.kind == "kit"

    @property
    def declared(self) -> Declaration:
        """What a kit target can do, which is known once `Bench.meet_kits` has asked it."""
        assert self._declared
        return self._declared

    def reach(self, folder: Path) -> "Reach":
        from aerorig.targets.kit.reach import Reach

        command, reset = self.command or (), self.reset or ()
        return Reach(self, self, folder, command, self.program, reset, self.reset_limit_s)

    def as_declared(self, side: Side, declared: Declaration, catalogue: Catalogue) -> Self:
        """Fill in the lists that the table leaves open. One that it gives can only be shorter."""
        if ROLES[side] not in declared.can:
            raise UsageError(f"the {side}'s port doesn't declare {ROLES[side].names[0]}")
        for key in _DECLARED:
            has = getattr(declared, key)
            for name in getattr(self, key):
                if (catalogue.spelt(name) or name.upper()) not in has:
                    raise UsageError(
                        f"[{side}] has {key} = {name}, and its port declares only {', '.join(has)}"
                    )
        lists = {key: getattr(self, key) or getattr(declared, key) for key in _DECLARED}
        filled = self.model_copy(update=lists)
        filled._declared = declared
        return filled

    @model_validator(mode="after")
    def _has_something_to_run(self) -> Self:
        if self.kind == "qemu" and self.is_own_stack:
            raise ValueError('kind = "qemu" runs the agent, not a command or an address')
        if self.kind != "local" and not (self.board or self.is_own_stack):
            raise ValueError(f'kind = "{self.kind}" needs `board`')
        for key in ("agent", "launcher") if self.is_own_stack else ():
            if getattr(self, key):
                raise ValueError(f"`{key}` is for the agent, not a command or an address")
        return self

    @model_validator(mode="after")
    def _has_a_kits_keys(self) -> Self:
        given = self.model_fields_set
        if not self.is_kit:
            for key in sorted(given.intersection(KitSettings.model_fields)):
                raise ValueError(f'`{key}` is for kind = "kit"')
            return self
        if bool(self.command) == bool(self.console):
            raise ValueError('kind = "kit" needs either `command` or `console`')
        for key in sorted(given.intersection(_NOT_FOR_A_KIT)):
            raise ValueError(f'`{key}` is not for kind = "kit"')
        for key, needed in (("baud", "console"), ("program", "command"), ("flash", "firmware")):
            if key in given and not getattr(self, needed):
                raise ValueError(f"`{key}` goes with `{needed}`")
        if self.takes("firmware") and not self.firmware:
            raise ValueError("{firmware} needs the key `firmware`")
        return self
