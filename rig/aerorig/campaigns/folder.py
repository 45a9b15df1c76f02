"""A campaign's folder: what was asked for, and whether a later command may carry on in it."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from aerorig.bench.file import BenchFile
from aerorig.campaigns.journal import Journal
from aerorig.core.errors import UsageError
from aerorig.core.flat import flat
from aerorig.evidence.seal import SEAL_NAME, sha256_of
from aerorig.protocols.dtls.profile import Profile

MANIFEST_NAME = "campaign.json"

_FIXED = {
    "runs": "runs",
    "seed": "seed",
    "bench": "bench",
    "build": "build",
    "bench_settings": "bench",
    "configurations": "configurations",
    "files": "files",
}
"""The manifest's fields that must not change while a campaign is unfinished, each in words."""
_DRIFTING = (".clock_mhz",)
"""A board may report the speed that its CPU has at that moment."""


class Manifest(BaseModel):
    format: Literal["aerorig-campaign"] = "aerorig-campaign"
    version: Literal[1] = 1
    name: str
    description: str
    runs: int
    seed: int
    build: dict[str, Any]
    bench: dict[str, Any]
    bench_settings: dict[str, Any] = {}
    files: dict[str, str] = {}
    host: str
    configurations: list[dict[str, Any]]
    """Each one's link settings and profile, in full."""


def read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST_NAME).read_bytes())
    except ValidationError:
        raise UsageError(f"{folder / MANIFEST_NAME} is not a campaign's of version 1") from None


def earlier_manifest(folder: Path | None) -> Manifest | None:
    """Give what an unfinished campaign in this folder was asked to do."""
    if folder is None or not os.access(folder / MANIFEST_NAME, os.R_OK):
        return None
    if (folder / SEAL_NAME).exists() and not Journal.exists_in(folder):
        raise UsageError(f"{folder} holds a finished campaign, which is never overwritten")
    return read_manifest(folder)


def file_hashes(bench: BenchFile, profiles: Iterable[Profile]) -> dict[str, str]:
    """Give the SHA-256 of each certificate file and list that the runs read, by its path."""
    files = [file for profile in profiles for file in profile.public_files]
    files += bench.certificate_folder.glob("*.pem") if bench.certificate_folder else ()
    return {str(file): sha256_of(file) for file in files if file.is_file()}


def check_same(earlier: Manifest, now: Manifest, folder: Path) -> None:
    """Refuse to mix the runs of two campaigns, two builds or two benches."""
    for field, words in _FIXED.items():
        before, after = (flat({field: getattr(each, field)}) for each in (earlier, now))
        for name in before | after:
            was, is_now = before.get(name, "none"), after.get(name, "none")
            if was == is_now or name.endswith(_DRIFTING):
                continue
            detail = "" if field == "configurations" else f" ({was})"
            if name != field:
                detail = f" ({name.removeprefix(f'{field}.')} was {was}, and is {is_now})"
            raise UsageError(
                f"{folder} holds an unfinished campaign that differs in its {words}{detail}; "
                "go on with the command, bench and build that began it, or give another --out"
            )


def open_journal(folder: Path) -> Journal:
    try:
        return Journal(folder)
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        cause = "another campaign is running there" if busy else error
        raise UsageError(f"can't keep runs in {folder}: {cause}") from None
