"""Derives a folder's results again from its event log, and names those that differ."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from aerorig.analysis.audit import differences
from aerorig.core.errors import EvidenceError
from aerorig.events import AirspaceMeasured, LinkAdded, LogStarted
from aerorig.events.log import LOG_NAME, read_log
from aerorig.evidence.airspace import AIRSPACE_NAME, airspace_file
from aerorig.evidence.derive import derive_results, load_results
from aerorig.evidence.results import RESULTS_NAME


def audit(folder: Path) -> list[str] | None:
    """Give None where there is too little to derive from: a campaign, or a log of version 1."""
    log, has_results = folder / LOG_NAME, (folder / RESULTS_NAME).exists()
    is_airspace = (folder / AIRSPACE_NAME).exists()
    if not log.is_file():
        return [f"missing: {LOG_NAME}"] if has_results or is_airspace else None
    try:
        first, stored = next(read_log(log), None), load_results(folder) if has_results else None
        if not isinstance(first, LogStarted):
            return [f"differs: {LOG_NAME} doesn't begin as a log does"]
        if first.version == 1:
            later = any(isinstance(each, LinkAdded) for each in read_log(log))
            if later or (stored and stored.version > 1):
                return [f"differs: {LOG_NAME} claims version 1, but is a later release's"]
            return None
        found = list(differences(read_log(log)))
        if is_airspace:
            found += _unlike_its_log(folder)
        if stored and stored.verdict != "unfinished":
            derived = derive_results(folder)
            found += _unlike(stored.model_dump(mode="json"), derived.model_dump(mode="json"))
    except ValidationError:
        found = [f"{LOG_NAME} is damaged, or from a later Aerorig"]
    except EvidenceError as error:
        found = [str(error)]
    return [f"differs: {each}" for each in found]


def _unlike_its_log(folder: Path) -> Iterator[str]:
    logged = [e.result for e in read_log(folder / LOG_NAME) if isinstance(e, AirspaceMeasured)]
    if (folder / AIRSPACE_NAME).read_bytes() not in map(airspace_file, logged):
        yield f"{AIRSPACE_NAME} is not the result in the log"


def _unlike(stored: Any, derived: Any, place: str = "") -> Iterator[str]:
    if isinstance(stored, list) and isinstance(derived, list) and len(stored) == len(derived):
        stored, derived = dict(enumerate(stored)), dict(enumerate(derived))
    if isinstance(stored, dict) and isinstance(derived, dict):
        for key in stored | derived:
            yield from _unlike(stored.get(key), derived.get(key), f"{place}/{key}")
    elif stored != derived:
        yield f"{RESULTS_NAME} has {stored!r:.80} at {place}, but the log gives {derived!r:.80}"
