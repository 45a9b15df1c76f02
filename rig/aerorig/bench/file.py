"""The bench file. docs/reference/benches.md describes it."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    StringConstraints,
    field_validator,
    model_validator,
)

from aerorig.bench.links import Links
from aerorig.bench.own_stack import texts
from aerorig.bench.radio_settings import RadioTables
from aerorig.bench.safety import check_table
from aerorig.bench.target_settings import TargetSettings
from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import Settings, with_defaults
from aerorig.core.user_files import TomlFile, typed_path
from aerorig.targets.board.settings import PATH_KEYS

DEFAULT_BENCH = "loopback"
DEFAULT_POLICY = shipped.FIXTURES / "policies" / "default.toml"
REAL_TIME_PREPARE_S = 0.5
"""A host that wakes later than this misses an HF slot, which on radios ends the run."""


class ItemSettings(Settings):
    """Names the item under test in the report."""

    name: str | None = None
    """What the report calls the item under test."""
    part_number: str | None = None
    """Its part number."""
    version: str | None = None
    """Its version."""
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)] | None = (
        None
    )
    """The SHA-256 of software that the rig can't hash, such as a device's at an `address`. If
    the rig can hash your program and gets another value, it refuses the run."""


class BenchFile(Settings):
    version: Literal[1] = 1
    """The version of this file format."""
    name: str
    """What results call the bench. Unset, it is the file's name."""
    client: TargetSettings = TargetSettings()
    """What runs on the aircraft's side, and how the rig reaches it."""
    server: TargetSettings = TargetSettings()
    """The same for the ground's side."""
    link: Links = Links()
    """A table of settings for each link, such as `[link.vhf]`."""
    radio: RadioTables = RadioTables()
    """The radios of each link: `[radio.vhf]` and `[radio.hf]`."""
    fallback: bool = True
    """Whether a link without radios may run in loopback."""
    clock: Literal["simulated", "wall"] | None = None
    """The clock that runs use. Unset, it is the simulated one wherever the bench allows that."""
    jobs: int | None = Field(None, ge=1, le=1000)
    """The most tests to run at once. Unset, the rig chooses as many as the PC bears."""
    certificates: str | None = None
    """A folder that `aerorig certs` wrote. Unset, the rig issues certificates for each run."""
    policy: str | None = None
    """A policy file, which says what a stack may offer and accept. Unset, the default holds."""
    item: ItemSettings = ItemSettings()
    """Names the item under test in the report."""
    lacks: Annotated[tuple[str, ...], BeforeValidator(texts)] = ()
    """The versions, roles, links, algorithms and features that this bench doesn't have. A test
    about one of them is not applicable."""
    waivers: dict[str, Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = {}  # noqa: RUF012
    """The ids of tests that are not to run, each with the reason."""

    _folder: Path = PrivateAttr(default_factory=Path)
    _as_written: "BenchFile | None" = PrivateAttr(None)

    @property
    def folder(self) -> Path:
        """Where the file is, and so where its relative paths start."""
        return self._folder

    @property
    def certificate_folder(self) -> Path | None:
        return self.folder / typed_path(self.certificates) if self.certificates else None

    @property
    def policy_path(self) -> Path:
        return self.folder / typed_path(self.policy) if self.policy else DEFAULT_POLICY

    def with_policy(self, given: str | None) -> "BenchFile":
        """Take the one that an option names, in place of the bench's."""
        if given is None:
            return self
        path = shipped.find("policy", given, DEFAULT_POLICY.parent, ".toml")
        return self.model_copy(update={"policy": str(path.absolute())})

    @property
    def own_stacks(self) -> dict[Side, TargetSettings]:
        """The targets that run a user's own stack."""
        return {side: self.target(side) for side in SIDES if self.target(side).is_own_stack}

    @property
    def kits(self) -> dict[Side, TargetSettings]:
        """The own stacks that are built on the C kit."""
        return {side: each for side, each in self.own_stacks.items() if each.is_kit}

    @property
    def black_boxes(self) -> dict[Side, TargetSettings]:
        """The other own stacks, which the rig can neither configure nor step."""
        return {side: each for side, each in self.own_stacks.items() if each.is_black_box}

    def target(self, side: Side) -> TargetSettings:
        return self.client if side == "client" else self.server

    @field_validator("waivers", mode="before")
    @classmethod
    def _ids_keep_their_dots(cls, given: object) -> object:
        """TOML reads the unquoted id FAULT-19-VHF-1.2 as the key 2 of a table."""
        return flat(given) if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _own_stacks_can_run(self) -> Self:
        if self.clock == "simulated" and not all(s.command for s in self.black_boxes.values()):
            raise ValueError("an address runs on the wall clock, not a simulated one")
        if len(self.kits) == len(SIDES) and self.client.console == (self.server.console or ""):
            raise ValueError("a kit target has one session, so each side needs its own `console`")
        if self.server.trigger:
            raise ValueError("trigger makes a client connect, so it goes in [client]")
        if self.client.echoes and self.server.echoes:
            raise ValueError(
                "both sides only echo, so neither would send; `aerorig bridge` joins two programs "
                "that need no help"
            )
        return self

    @property
    def real_time(self) -> bool:
        """Whether even a link without radios runs on the wall clock, or may have to."""
        return self.clock == "wall" or bool(self.black_boxes)

    @property
    def as_written(self) -> "BenchFile":
        """The user's own file, where the agent stands in for a part of it here."""
        return self._as_written or self

    def with_agents(self, sides: Collection[Side]) -> "BenchFile":
        """Give the bench with the PC's agent in place of the own stacks of these sides."""
        changes: dict[str, object] = {s: TargetSettings() for s in self.own_stacks if s in sides}
        if self.certificates and set(sides) == set(SIDES):
            changes["certificates"] = None
        return self._changed(changes) if changes else self

    def with_kits(self, met: Mapping[Side, TargetSettings]) -> "BenchFile":
        """Give the bench with these in place of its kit targets' tables."""
        copy = self.model_copy(update={str(side): met[side] for side in self.kits})
        copy._as_written = self._as_written and self._as_written.with_kits(met)
        return copy

    def in_loopback(self) -> "BenchFile":
        """Give the bench that a rehearsal runs on, which works no equipment and no command."""
        agents: dict[str, object] = {
            str(side): TargetSettings() for side in SIDES if self.target(side).kind != "qemu"
        }
        agents |= {"certificates": None} if self.own_stacks else {}
        return self._changed({"radio": RadioTables(), "fallback": True, "clock": None, **agents})

    def _changed(self, changes: dict[str, object]) -> "BenchFile":
        copy = self.model_copy(update=changes)
        copy._as_written = self.as_written
        return copy


def find_bench(name_or_path: str | None) -> Path:
    folder = shipped.FIXTURES / "benches"
    given = DEFAULT_BENCH if name_or_path is None else name_or_path
    return shipped.find("bench", given, folder, ".toml")


def load_bench(name_or_path: str | None, clock: str | None = None) -> BenchFile:
    path = find_bench(name_or_path)
    source = TomlFile(path, may_be_empty=True)
    values = {"name": path.stem} | source.values | ({"clock": clock} if clock else {})
    for side in SIDES:
        _anchor_paths(values.get(side), path.parent)
    file = source.validate(BenchFile, values)
    file._folder = path.parent.absolute()
    for link, table in file.radio.by_link.items():
        try:
            check_table(link, table)
        except UsageError as error:
            raise source.error(error, ("radio", link)) from None
    return _with_host_timing(file)


def _anchor_paths(table: object, folder: Path) -> None:
    """Take a target's relative paths from the bench file's folder."""
    for key in PATH_KEYS:
        if isinstance(table, dict) and isinstance(table.get(key), str):
            table[key] = folder / typed_path(table[key])


def _with_host_timing(file: BenchFile) -> BenchFile:
    """Give a link the lead that its radio table states, which loopback then models too."""
    links = dict(file.link)
    for name, table in file.radio.by_link.items():
        if table.tx_lead_s:
            links[name] = with_defaults(links[name], tx_lead_s=max(table.tx_lead_s.values()))
    if file.real_time:
        links["hf"] = with_defaults(links["hf"], prepare_s=REAL_TIME_PREPARE_S)
    return file.model_copy(update={"link": Links(**links)})
