"""Checks a sealed folder, offline, and adds a reviewer's signature to one."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import Error as SigningError

from aerorig.core.errors import EvidenceError
from aerorig.evidence import seal
from aerorig.evidence.audit import audit
from aerorig.evidence.keys import PublicKey, SigningKey
from aerorig.evidence.seal import SEAL_NAME, Attestation

UNFINISHED = "unfinished: the run was cut short"
UNSIGNED = "unsigned: anyone could have changed the files and sealed them again"
NOT_TRUSTED = "not trusted: no good signature is by a key that you trust"

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, SigningError)


@dataclass(frozen=True)
class Verification:
    problems: list[str]
    files: int = 0
    signers: list[str] = field(default_factory=list)
    """Ids of the keys whose signatures hold. Anyone can make a key, so these prove nothing."""
    trusted: list[str] = field(default_factory=list)
    """Those of them that the caller trusts."""
    derived: bool = False
    """Whether the results were derived again from the event log, and agree with it."""

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(
    folder: Path, keys: Sequence[PublicKey] = (), any_of: Sequence[PublicKey] | None = None
) -> Verification:
    """Find all that is wrong with a sealed folder.

    Each of `keys` must have signed it, and one of `any_of`. With neither, only hashes are shown.
    """
    try:
        if not folder.is_dir():
            raise EvidenceError(f"{folder} is not a folder")
        found = dict(seal.entries(folder))
    except OSError as error:
        raise EvidenceError(f"can't read {error.filename}: {error.strerror}") from None
    if not seal.is_regular(folder / SEAL_NAME):
        return Verification([f"missing: {SEAL_NAME}; the run is unfinished, or it was removed"])
    try:
        envelope, statement = _read_seal(folder)
    except _MALFORMED:
        return Verification([f"changed: {SEAL_NAME} is damaged, or from a later Aerorig"])

    faults = {key_id: _signature_fault(envelope, key_id, found) for key_id in envelope.signatures}
    signers = [key_id for key_id, fault in faults.items() if fault is None]
    known = {key.id: key for key in (*keys, *(any_of or ()))}
    trusted = [key.id for key in known.values() if _signed_by(envelope, key)]
    problems = [fault for fault in faults.values() if fault]
    sealer = statement.predicate.sealed_by
    if sealer and sealer not in envelope.signatures:
        problems.append(f"missing: the signature of key {sealer!a}, which sealed it")
    refusal = "wrong key: no good signature" if envelope.signatures else "unsigned: no signature"
    problems += (f"{refusal} is by key {key.id}" for key in keys if key.id not in trusted)
    if any_of is not None and not trusted:
        problems.append(NOT_TRUSTED if envelope.signatures else UNSIGNED)

    key_files = set(map(seal.key_name, envelope.signatures))
    rest = {n: p for n, p in found.items() if n not in key_files and not seal.belongs_to_seal(n)}
    problems += _file_faults(statement, rest)
    if not statement.predicate.finished:
        problems.append(UNFINISHED)
    differences = None if problems else audit(folder)
    problems += differences or []
    return Verification(problems, len(statement.subject), signers, trusted, differences == [])


def countersign(
    folder: Path,
    key: SigningKey,
    keys: Sequence[PublicKey] = (),
    any_of: Sequence[PublicKey] | None = None,
) -> Verification:
    """Sign the same statement as the others did, but only if the folder verifies."""
    before = verify(folder, keys, any_of)
    if not before.ok:
        return before
    if key.public.id in before.signers:
        raise EvidenceError(f"key {key.public.id} has already signed {folder}")
    seal.write_envelope(folder, _read_seal(folder)[0], key)
    return verify(folder, [*keys, key.public], any_of)


def _read_seal(folder: Path) -> tuple[Envelope, Attestation]:
    written = (folder / SEAL_NAME).read_bytes()
    envelope = Envelope.from_dict(json.loads(written))
    if seal.canonical(envelope) != written or envelope.payload_type != seal.PAYLOAD_TYPE:
        raise ValueError("not as it was written")
    return envelope, Attestation.model_validate_json(envelope.payload)


def _signed_by(envelope: Envelope, key: PublicKey) -> bool:
    try:
        return bool(envelope.verify([key.verifier], 1))
    except SigningError:
        return False


def _signature_fault(envelope: Envelope, key_id: str, found: dict[str, Path]) -> str | None:
    name = seal.key_name(key_id)
    if name not in found or not seal.is_regular(found[name]):
        return f"missing: the public key of the signature by {key_id!a}"
    pem = found[name].read_bytes()
    try:
        key = PublicKey(pem)
    except (ValueError, UnsupportedAlgorithm):
        return f"changed: {name}"
    if (key.id, key.pem) != (key_id, pem):
        return f"changed: {name}"
    if not _signed_by(envelope, key):
        return f"bad signature: the statement, or its signature by key {key_id}, was changed"
    return None


def _file_faults(statement: Attestation, found: dict[str, Path]) -> Iterator[str]:
    listed = {each.name: each.digest["sha256"] for each in statement.subject}
    for name, digest in listed.items():
        if name not in found:
            yield f"missing: {name if name.isprintable() else ascii(name)}"
        elif not seal.is_regular(found[name]):
            yield f"changed: {name} is no longer a regular file"
        elif seal.sha256_of(found[name]) != digest:
            yield f"changed: {name}"
    emptied = {f"{parent}/" for name in listed for parent in Path(name).parents}
    for name in sorted(found.keys() - listed.keys() - emptied):
        if name not in statement.predicate.empty_folders:
            yield f"added: {name}" + (" (a symbolic link)" if found[name].is_symlink() else "")
