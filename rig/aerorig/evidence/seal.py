"""Seals a folder: its files' hashes in an in-toto statement, in a DSSE envelope.

docs/reference/bundles.md describes the format.
"""

import hashlib
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from securesystemslib.dsse import Envelope

from aerorig.evidence.keys import SigningKey

SEAL_NAME = "seal.dsse.json"
SIGNERS_FOLDER = "signers"
"""Holds each signer's public key. A countersigner's comes later, so the statement omits them."""
PAYLOAD_TYPE = "application/vnd.in-toto+json"


class Subject(BaseModel):
    name: str
    digest: dict[Literal["sha256"], str] = Field(min_length=1)


class Predicate(BaseModel):
    finished: bool
    sealed_at: AwareDatetime
    sealed_by: str | None
    """The first signer's key id, so that a signed seal can't pass for an unsigned one."""
    empty_folders: list[str]


class Attestation(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    statement_type: Literal["https://in-toto.io/Statement/v1"] = Field(
        default="https://in-toto.io/Statement/v1", alias="_type"
    )
    subject: list[Subject]
    predicate_type: Literal["urn:aerorig:seal:v1"] = Field(
        default="urn:aerorig:seal:v1", alias="predicateType"
    )
    predicate: Predicate


def seal(folder: Path, key: SigningKey | None, *, finished: bool = True) -> None:
    """Seal the folder as it now stands, in place of any earlier seal.

    Only regular files can be sealed: anything else is left for `verify` to report.
    """
    for earlier in (folder / SIGNERS_FOLDER).glob("*.pub"):
        earlier.unlink()
    found = {name: path for name, path in entries(folder) if not belongs_to_seal(name)}
    statement = Attestation(
        subject=[
            Subject(name=name, digest={"sha256": sha256_of(path)})
            for name, path in found.items()
            if is_regular(path)
        ],
        predicate=Predicate(
            finished=finished,
            sealed_at=datetime.now(UTC).replace(microsecond=0),
            sealed_by=key.public.id if key else None,
            empty_folders=[name for name in found if name.endswith("/")],
        ),
    )
    payload = statement.model_dump_json(by_alias=True, indent=1).encode()
    write_envelope(folder, Envelope(payload, PAYLOAD_TYPE, {}), key)


def write_envelope(folder: Path, envelope: Envelope, key: SigningKey | None) -> None:
    """Add the key's signature, and replace the seal in one step."""
    if key:
        envelope.sign(key.signer)
    draft = folder / f"{SEAL_NAME}.draft"
    try:
        draft.write_bytes(canonical(envelope))
        if key:
            (folder / SIGNERS_FOLDER).mkdir(exist_ok=True)
            (folder / key_name(key.public.id)).write_bytes(key.public.pem)
        draft.replace(folder / SEAL_NAME)
    finally:
        draft.unlink(missing_ok=True)


def canonical(envelope: Envelope) -> bytes:
    """Give the one way in which an envelope is written, so that no byte of it is free to change."""
    fields = envelope.to_dict()
    fields["signatures"] = [{"keyid": s["keyid"], "sig": s["sig"]} for s in fields["signatures"]]
    return json.dumps(fields, indent=1, sort_keys=True).encode() + b"\n"


def key_name(key_id: str) -> str:
    return f"{SIGNERS_FOLDER}/{key_id}.pub"


def belongs_to_seal(name: str) -> bool:
    return name in (SEAL_NAME, f"{SIGNERS_FOLDER}/")


def entries(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    """Name all that a folder holds, following no link. An empty folder's name ends in `/`."""
    for path in sorted(folder.iterdir()):
        # Escaping keeps names that aren't UTF-8 apart, and their control codes off the terminal.
        name = prefix + (path.name if path.name.isprintable() else ascii(path.name))
        if path.is_symlink() or not path.is_dir():
            yield name, path
        else:
            yield from list(entries(path, f"{name}/")) or [(f"{name}/", path)]


def is_regular(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
