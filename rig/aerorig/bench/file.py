"""The bench file. docs/benches.md describes it."""

from typing import Literal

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

    def in_loopback(self) -> "BenchFile":
        return self.model_copy(update={"radio": RadioTables(), "fallback": True})


def load_bench(name_or_path: str | None) -> BenchFile:
    folder = shipped.FIXTURES / "benches"
    given = DEFAULT_BENCH if name_or_path is None else name_or_path
    path = shipped.find("bench", given, folder, ".toml")
    file = validate(BenchFile, {"name": path.stem} | read_toml(path), str(path))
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
    return file.model_copy(update={"link": Links(**links)})
