"""A campaign's folder: what was asked for, and whether a later command may carry on in it."""

import os
import sqlite3
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from aerorig.errors import UsageError
from aerorig.evidence.seal import SEAL_NAME
from aerorig.experiments.campaign.journal import Journal

MANIFEST_NAME = "campaign.json"


class Manifest(BaseModel):
    format: Literal["aerorig-campaign"] = "aerorig-campaign"
    version: Literal[1] = 1
    name: str
    description: str
    runs: int
    seed: int
    build: dict[str, Any]
    bench: dict[str, Any]
    host: str
    configurations: list[dict[str, Any]]
    """Each one's link settings and profile, in full."""


def earlier_manifest(folder: Path | None) -> Manifest | None:
    """Give what an unfinished campaign in this folder was asked to do."""
    if folder is None or not os.access(folder / MANIFEST_NAME, os.R_OK):
        return None
    if (folder / SEAL_NAME).exists() and not Journal.exists_in(folder):
        raise UsageError(f"{folder} holds a finished campaign, which is never overwritten")
    try:
        return Manifest.model_validate_json((folder / MANIFEST_NAME).read_bytes())
    except ValidationError:
        raise UsageError(f"{folder / MANIFEST_NAME} is not a campaign's of version 1") from None


def check_same(earlier: Manifest, now: Manifest, folder: Path) -> None:
    """Refuse to mix the runs of two different campaigns, or of two builds."""
    for field in ("runs", "seed", "configurations", "build"):
        before = getattr(earlier, field)
        if before != getattr(now, field):
            was = f" ({before})" if isinstance(before, int) else ""
            raise UsageError(
                f"{folder} holds an unfinished campaign that differs in its {field}{was}; "
                "repeat the command that began it, or give another --out"
            )


def open_journal(folder: Path) -> Journal:
    try:
        return Journal(folder)
    except sqlite3.Error as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        cause = "another campaign is running there" if busy else error
        raise UsageError(f"can't keep runs in {folder}: {cause}") from None
