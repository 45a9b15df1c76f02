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
    """How the rig reaches the target: on this PC, in an emulator, on a serial console, over SSH,
    or through the C kit."""
    board: BoardName | None = None
    """The model of board, which chooses the agent's build. The agent needs it wherever `kind` is
    not `local`."""
    agent: Path | None = None
    """The agent's file on the PC. Unset, it is the one that `make` built for this board."""
    folder: Text = ".aerorig"
    """For `serial` and `ssh`: where the board keeps the agent, from the account's home."""
    launcher: Text | None = None
    """For `serial` and `ssh`: what goes before the agent's command, as in `taskset -c 1`."""
    ip: IPvAnyAddress | None = None
    """For `serial` and `ssh`: the board's Ethernet address, for runs on the wall clock. Unset,
    SSH uses that of its connection."""
    power_cycle: str | None = Field(None, repr=False)
    """For `serial` and `ssh`: a shell command on the PC that turns the board off and on."""
    boot_s: Seconds = 120
    """For `serial`, `ssh` and `kit`: how long the board may take to start."""
    silence_s: Seconds = 30
    """For `serial`, `ssh` and `kit`: how long a silence means that the board has hung. On a kit
    target it must be longer than the slowest callback."""
    console: Text | None = None
    """For `serial` and `kit`: a serial device, `rfc2217://HOST:PORT` or `socket://HOST:PORT`."""
    baud: int = Field(115_200, ge=1200, le=12_000_000)
    """The console's speed, with 8 data bits, no parity and no flow control."""
    user: Text | None = None
    """For `serial` and `ssh`: the account. Unset, it is `root` on a console, and SSH's own
    choice."""
    password_env: Text | None = None
    """For `serial`: the name of the environment variable that holds the password."""
    host: Text | None = None
    """For `ssh`: the host, as you would give it to `ssh`. Its configuration and host-key checks
    apply."""
    ssh_config: Path | None = None
    """For `ssh`: a file for `ssh -F`. Unset, your own configuration applies."""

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
