"""`aerorig verify` and `aerorig countersign`"""

import contextlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerorig.cli import common, trust
from aerorig.core.errors import EvidenceError

if TYPE_CHECKING:
    from aerorig.evidence.verify import Verification

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A bundle, or a campaign's folder.")]

_DERIVED = "Its results follow from its event log."
_NOT_DERIVED = "Its results were not derived again: it has no event log of version 2."
_OF_A_CAMPAIGN = (
    "Its figures were not checked: a campaign keeps no event log to derive them from. "
    "To check them, run it again with its seed."
)


def verify(
    folder: Folder,
    keys: trust.KeysOption = None,
    unsigned: trust.UnsignedOption = False,
    requirements: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Today's catalogue, to find results that are stale."),
    ] = None,
    columns: common.ColumnsOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Check that evidence is whole, unchanged and signed. Needs no network and no bench."""
    from aerorig.evidence import verify as sealed

    found = sealed.verify(folder, *trust.demanded(keys, unsigned))
    if requirements is not None and found.ok:
        found = replace(found, problems=_stale(folder, requirements, columns or []))
    _conclude(found, folder, as_json, unsigned)


def _stale(folder: Path, catalogue: str, columns: list[str]) -> list[str]:
    from aerorig.evidence.catalogue.file import find_catalogue, read_catalogue
    from aerorig.evidence.derive import load_results
    from aerorig.evidence.trace import stale

    results = load_results(folder)
    path = find_catalogue(catalogue)
    if not columns and path.suffix.lower() != ".toml":
        columns = results.configuration.catalogue_columns
    return list(stale(results.requirements, read_catalogue(path, columns)))


def countersign(
    folder: Folder,
    sign_key: Annotated[Path, typer.Option(metavar="NAME", help="The reviewer's private key.")],
    keys: trust.KeysOption = None,
    unsigned: trust.UnsignedOption = False,
    as_json: common.JsonOption = False,
) -> None:
    """Verify evidence and, if it holds, add your signature."""
    from aerorig.evidence import verify as sealed
    from aerorig.evidence.keys import load_signing_key

    found = sealed.countersign(folder, load_signing_key(sign_key), *trust.demanded(keys, unsigned))
    _conclude(found, folder, as_json, unsigned)


def _conclude(found: "Verification", folder: Path, as_json: bool, unsigned: bool) -> None:
    if as_json:
        common.print_json({"ok": found.ok, "hashes_only": unsigned, **asdict(found)})
    elif not found.ok:
        print(*found.problems, *trust.advice(" ".join(found.problems)), "NOT VERIFIED", sep="\n")
    else:
        print(f"{found.files} files are as they were sealed.")
        print(_DERIVED if found.derived else _why_not_derived(folder))
        _show_verdict(folder)
        for signer in found.signers:
            standing = "which you trust" if signer in found.trusted else "which proves nothing here"
            print(f"Signed by key {signer}, {standing}.")
        print(trust.HASHES_ALONE if unsigned else "VERIFIED")
    raise typer.Exit(int(not found.ok))


def _why_not_derived(folder: Path) -> str:
    from aerorig.campaigns.folder import MANIFEST_NAME

    return _OF_A_CAMPAIGN if (folder / MANIFEST_NAME).exists() else _NOT_DERIVED


def _show_verdict(folder: Path) -> None:
    """So that nobody takes "verified" for "passed". A campaign's folder has no verdict."""
    from aerorig.evidence.derive import load_results

    with contextlib.suppress(EvidenceError):
        results = load_results(folder)
        print(f"The run's own verdict is {results.verdict}: {results.tally}.")
