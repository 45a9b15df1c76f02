"""A traffic file: each aircraft's kinds of transaction. See docs/reference/scenarios.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from aerorig.core import shipped
from aerorig.core.settings import Settings, unknown
from aerorig.core.user_files import TomlFile
from aerorig.traffic.budgets import Budget, shipped_budgets

SMALLEST_BYTES, LARGEST_BYTES = 4, 65_000
"""The smallest message that the rig can tell from the others, and the largest."""
MOST_PER_HOUR = 3600
_LEAST_GIVE_UP_S = 120.0


def as_list(given: object) -> object:
    return given if isinstance(given, list | tuple) else [given]


Sizes = Annotated[
    tuple[Annotated[int, Field(ge=SMALLEST_BYTES, le=LARGEST_BYTES, strict=True)], ...],
    BeforeValidator(as_list),
]
Seconds = Annotated[float, Field(ge=1, le=86_400)]


class TransactionKind(Settings):
    name: str = Field(min_length=1, max_length=80)
    """What reports call this kind of transaction."""
    sender: Literal["aircraft", "ground"]
    """The side that begins it."""
    bytes: Sizes = Field(min_length=1)
    """The size of the application's message. From a list, each transaction draws one. A long
    message is cut into datagrams."""
    reply_bytes: Sizes = ()
    """The size of the reply, if there is one."""

    per_hour: float | None = Field(None, gt=0, le=MOST_PER_HOUR)
    """It comes at random, at this mean rate for each aircraft."""
    every_s: Seconds | None = None
    """Or it comes at this interval."""
    on_entry: bool = False
    """Or it comes once, when the aircraft has entered."""
    follows: str | None = None
    """Or it comes when a transaction of this earlier kind has ended."""
    after_s: float = Field(0.0, ge=0, le=3600)
    """With `follows`: the mean pause, as while a pilot reads. Each is from 0 to twice as long,
    and is no part of either transaction's time."""

    budget: str | None = None
    """The time budget that it is held to. Without one, it only loads the channel. Reports show
    the first budget that the file names."""
    one_way: bool = False
    """Whether the time ends when the first message has arrived, and not with its reply."""
    resend_s: Seconds | None = None
    """The message is sent again at this interval until the reply comes. DTLS itself resends no
    data."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if sum(map(bool, (self.per_hour, self.every_s, self.on_entry, self.follows))) != 1:
            raise ValueError("a transaction needs one of per_hour, every_s, on_entry and follows")
        if self.resend_s and not self.reply_bytes:
            raise ValueError("resend_s needs reply_bytes, since only a reply shows what arrived")
        if self.after_s and not self.follows:
            raise ValueError("after_s goes with follows")
        return self


class _File(Settings):
    version: Literal[1] = 1
    """The version of this file format."""
    description: str = ""
    """A note on what the file holds."""
    budget: dict[str, Any] = Field(default_factory=dict)
    """Your own time budgets, each as `[budget.NAME]`."""
    transaction: list[dict[str, Any]] = Field(min_length=1, max_length=200)
    """A `[[transaction]]` for each kind of message and reply."""


@dataclass(frozen=True)
class Traffic:
    name: str
    kinds: tuple[TransactionKind, ...]
    budgets: dict[str, Budget]
    """Those that the kinds name, in their order."""

    def give_up_s(self, kind: TransactionKind) -> float:
        """Give the time after which a transaction is taken never to end.

        One that has no budget waits as long as those of the file's longest.
        """
        budgets = [self.budgets[kind.budget]] if kind.budget else self.budgets.values()
        return max([_LEAST_GIVE_UP_S, *(2 * each.expiry_s for each in budgets)])

    @property
    def as_logged(self) -> dict[str, Any]:
        kinds = [each.model_dump(mode="json", exclude_defaults=True) for each in self.kinds]
        return {"name": self.name, "transaction": kinds}


def find_traffic(name_or_path: str) -> Path:
    return shipped.find("traffic", name_or_path, shipped.FIXTURES / "traffic", ".toml")


def load_traffic(path: Path) -> Traffic:
    source = TomlFile(path)
    file = source.validate(_File, source.values)
    budgets = shipped_budgets()
    for name, values in file.budget.items():
        if name in budgets or not isinstance(values, dict):
            cause = f"budget.{name} should be a table, and not have a shipped budget's name"
            raise source.error(cause, ("budget", name))
        budgets[name] = source.validate(Budget, {"title": name} | values, ("budget", name))
    kinds: dict[str, TransactionKind] = {}
    for place, values in enumerate(file.transaction):
        under = ("transaction", place)
        kind = source.validate(TransactionKind, values, under)
        if kind.name in kinds:
            raise source.error(f"two transactions are named {kind.name!r}", (*under, "name"))
        if kind.follows and kind.follows not in kinds:
            cause = unknown("earlier transaction", kind.follows, kinds)
            raise source.error(cause, (*under, "follows"))
        if kind.budget is not None and kind.budget not in budgets:
            raise source.error(unknown("budget", kind.budget, budgets), (*under, "budget"))
        kinds[kind.name] = kind
    used = {each.budget: budgets[each.budget] for each in kinds.values() if each.budget}
    return Traffic(path.stem, tuple(kinds.values()), used)
