"""How a target is reached: the keys of a bench file's [client] or [server] that say so."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, IPvAnyAddress, model_validator

from aerorig.core.errors import BenchError, UsageError
from aerorig.core.settings import Settings
from aerorig.targets.board.models import MODELS, BoardName, Model

Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00-\x1f]*$")]
Seconds = Annotated[float, Field(gt=0, le=3600)]

_REMOTE = {"board", "agent", "folder", "launcher", "ip", "power_cycle", "boot_s", "silence_s"}
_NEEDED = {"serial": "console", "ssh": "host"}
_ALLOWED = {
    "local": set(),
    "qemu": {"board", "agent"},
    "serial": _REMOTE | {"console", "baud", "user", "password_env"},
    "ssh": _REMOTE | {"host", "user", "ssh_config"},
    "kit": {"console", "baud", "boot_s", "silence_s"},
}
PATH_KEYS = ("agent", "ssh_config")


class Access(Settings):
    kind: Literal["local", "qemu", "serial", "ssh", "kit"] = "local"
    board: BoardName | None = None
    agent: Path | None = None
    folder: Text = ".aerorig"
    launcher: Text | None = None
    ip: IPvAnyAddress | None = None
    power_cycle: str | None = Field(None, repr=False)
    boot_s: Seconds = 120
    silence_s: Seconds = 30
    console: Text | None = None
    baud: int = Field(115_200, ge=1200, le=12_000_000)
    user: Text | None = None
    password_env: Text | None = None
    host: Text | None = None
    ssh_config: Path | None = None

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (key := _NEEDED.get(self.kind)) and getattr(self, key) is None:
            raise ValueError(f'kind = "{self.kind}" needs `{key}`')
        given = self.model_fields_set.intersection(Access.model_fields) - {"kind"}
        for key in sorted(given - _ALLOWED[self.kind]):
            kinds = " or ".join(f'"{kind}"' for kind in _ALLOWED if key in _ALLOWED[kind])
            raise ValueError(f'`{key}` is for kind = {kinds}, not "{self.kind}"')
        if (self.kind, self.board) == ("qemu", "pc"):
            raise ValueError('there is no emulator for the PC; use kind = "local"')
        return self

    @property
    def model(self) -> Model:
        return MODELS[self.board or "pc"]

    def agent_file(self, role: str = "agent") -> Path:
        """Give the agent's file on the PC, or that of another of the target's programs."""
        path = self.agent or self.model.agent
        if role != "agent":
            path = path.with_name(self.model.agent.name.replace("agent", role))
        if not path.is_file():
            raise BenchError(
                f"there is no {role} for the {self.board or 'PC'} at {path}; "
                f"`{self.model.build_command}` builds it"
            )
        return path

    def password(self) -> str | None:
        if self.password_env and self.password_env not in os.environ:
            # Its value isn't repeated, in case the password itself was put there.
            raise UsageError("the environment variable that `password_env` names is not set")
        return self.password_env and os.environ[self.password_env]
