"""Writes the files of a bundle that are derived from its event log."""

import json
import mmap
from collections.abc import Callable
from pathlib import Path

from aerorig.core.redaction import without_private_keys
from aerorig.events.log import LOG_NAME
from aerorig.evidence.bom import BOM_NAME, bill_of_materials
from aerorig.evidence.capture import CAPTURE_NAME, write_capture
from aerorig.evidence.derive import derive_results
from aerorig.evidence.results import RESULTS_NAME, SCHEMA_NAME, Results, schema
from aerorig.evidence.seal import entries, is_regular
from aerorig.report.junit import JUNIT_NAME, write_junit
from aerorig.report.run_page import run_pages
from aerorig.report.run_tables import write_checks, write_trace


def write_derived(bundle: Path, out: Path) -> Results:
    """The files with the verdict come last, so a full disk leaves them saying "unfinished"."""
    results, log = derive_results(bundle), bundle / LOG_NAME
    writers: dict[str, Callable[[Path], object]] = {
        CAPTURE_NAME: lambda path: write_capture(log, path),
        "trace.csv": lambda path: write_trace(results, path),
        "checks.csv": lambda path: write_checks(results, path),
        BOM_NAME: _text(bill_of_materials(results)),
        SCHEMA_NAME: _text(json.dumps(schema(), indent=1) + "\n"),
        JUNIT_NAME: lambda path: write_junit(results, path),
        **{name: _text(page) for name, page in run_pages(results, log)},
        RESULTS_NAME: _text(results.model_dump_json(indent=1) + "\n"),
    }
    drafts = {name: out / f"{name}.draft" for name in writers}
    try:
        for name, write in writers.items():
            write(drafts[name])
        for name, draft in drafts.items():
            draft.replace(out / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return results


def _text(text: str) -> Callable[[Path], object]:
    return lambda path: path.write_text(text, encoding="utf-8")


def remove_private_keys(bundle: Path) -> None:
    """Go through everything, since a suite can write to Robot's output folder too."""
    for _, path in entries(bundle):
        if is_regular(path) and path.stat().st_size and _mentions_a_key(path):
            text = path.read_bytes().decode("latin-1")
            path.write_bytes(without_private_keys(text).encode("latin-1"))


def _mentions_a_key(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"PRIVATE KEY-----") >= 0
