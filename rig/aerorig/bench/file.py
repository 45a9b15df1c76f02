"""The bench file. docs/benches.md describes it."""

from pathlib import Path
from typing import Literal

from pydantic import PrivateAttr

from aerorig import shipped
from aerorig.bench.link_settings import Links
from aerorig.bench.radio_settings import RadioTables
from aerorig.bench.safety import check_table
from aerorig.errors import UsageError
from aerorig.settings import Settings, amend, read_toml, validate

DEFAULT_BENCH = "loopback"
_PREPARE_S = 0.5
"""A host that wakes later than this misses an HF slot, which on radios ends the run."""


class TargetSettings(Settings):
    kind: Literal["local"] = "local"


class BenchFile(Settings):
    version: Literal[1] = 1
    name: str
    client: TargetSettings = TargetSettings()
    server: TargetSettings = TargetSettings()
    link: Links = Links()
    radio: RadioTables = RadioTables()
    fallback: bool = True
    """Whether a link without radios may run in loopback."""
    clock: Literal["simulated", "wall"] | None = None
    """None is the simulated clock wherever the bench allows that."""

    _folder: Path = PrivateAttr(default_factory=Path)

    @property
    def folder(self) -> Path:
        """Where the file is, and so where its relative paths start."""
        return self._folder

    @property
    def real_time(self) -> bool:
        """Whether even a link without radios runs on the wall clock."""
        return self.clock == "wall"

    def in_loopback(self) -> "BenchFile":
        return self.model_copy(update={"radio": RadioTables(), "fallback": True, "clock": None})


def find_bench(name_or_path: str | None) -> Path:
    folder = shipped.FIXTURES / "benches"
    given = DEFAULT_BENCH if name_or_path is None else name_or_path
    return shipped.find("bench", given, folder, ".toml")


def load_bench(name_or_path: str | None, clock: str | None = None) -> BenchFile:
    path = find_bench(name_or_path)
    values = {"name": path.stem} | read_toml(path) | ({"clock": clock} if clock else {})
    file = validate(BenchFile, values, str(path))
    file._folder = path.parent.absolute()
    try:
        for link, table in file.radio.by_link.items():
            check_table(link, table)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return _with_host_timing(file)


def _with_host_timing(file: BenchFile) -> BenchFile:
    """Give a link with radios their host's timing, which loopback then models too."""
    links = dict(file.link)
    for name, table in file.radio.by_link.items():
        timing = {"tx_lead_s": table.lead_s} | ({"prepare_s": _PREPARE_S} if name == "hf" else {})
        unset = {key: timing[key] for key in timing.keys() - links[name].model_fields_set}
        links[name] = amend(links[name], unset, f"radio.{name}")
    if file.real_time and "prepare_s" not in links["hf"].model_fields_set:
        links["hf"] = amend(links["hf"], {"prepare_s": _PREPARE_S}, "link.hf")
    return file.model_copy(update={"link": Links(**links)})
