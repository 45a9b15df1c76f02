"""Copies the files that a run reads into its bundle, without their secrets."""

import hashlib
from pathlib import Path

import tomli_w

from aerorig.core import shipped
from aerorig.core.redaction import settings_without_secrets, without_secrets
from aerorig.core.user_files import TomlFile
from aerorig.events import InputKept
from aerorig.events.log import EventLog
from aerorig.events.plan import Input, InputKind
from aerorig.evidence.catalogue.file import copy_for_bundle

INPUTS_FOLDER = "inputs"


def place_of(path: Path) -> str:
    """Users' files keep their whole paths, so that imports between them work in the copy too."""
    path = path.resolve()
    for name, folder in (("suites", shipped.SUITES), ("fixtures", shipped.FIXTURES)):
        if path.is_relative_to(folder):
            return str(Path(INPUTS_FOLDER, "shipped", name, path.relative_to(folder)))
    return str(Path(INPUTS_FOLDER, "own", *path.parts[1:]))


def is_shipped(path: Path) -> bool:
    return Path(place_of(path)).parts[1] == "shipped"


def keep_input(folder: Path, log: EventLog, kind: InputKind, path: Path) -> None:
    copy = folder / place_of(path)
    if copy.exists():
        return
    original = path.read_bytes()
    if kind == "bench":
        settings = TomlFile(path, may_be_empty=True).values
        cleaned = settings_without_secrets(settings)
        # Written afresh, since a comment may hold a password too.
        content, redacted = tomli_w.dumps(cleaned).encode(), cleaned != settings
    elif kind == "requirements":
        content = copy_for_bundle(path)
        redacted = content != original
    else:
        content = without_secrets(original.decode("latin-1")).encode("latin-1")
        redacted = content != original
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(content)
    digest = hashlib.sha256(content).hexdigest()
    log.write(
        InputKept(input=Input(kind=kind, path=place_of(path), sha256=digest, redacted=redacted))
    )
