"""The bench file. docs/benches.md describes it."""

from typing import Literal

from aerorig import shipped
from aerorig.bench.link_settings import Links
from aerorig.settings import Settings, read_toml, validate

DEFAULT_BENCH = "loopback"


class TargetSettings(Settings):
    kind: Literal["local"] = "local"


class BenchFile(Settings):
    version: Literal[1] = 1
    name: str
    client: TargetSettings = TargetSettings()
    server: TargetSettings = TargetSettings()
    link: Links = Links()


def load_bench(name_or_path: str | None) -> BenchFile:
    folder = shipped.FIXTURES / "benches"
    given = DEFAULT_BENCH if name_or_path is None else name_or_path
    path = shipped.find("bench", given, folder, ".toml")
    return validate(BenchFile, {"name": path.stem} | read_toml(path), str(path))
