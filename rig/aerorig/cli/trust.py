"""The options that say whose signature a folder needs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aerorig.core.errors import UsageError

if TYPE_CHECKING:
    from aerorig.evidence.keys import PublicKey

KeysOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--key",
        metavar="NAME.pub",
        help="A key that must have signed. Repeatable [default: any of your trusted keys].",
    ),
]
UnsignedOption = Annotated[
    bool, typer.Option("--unsigned", help="Check the hashes alone, and ask for no signature.")
]

HASHES_ALONE = "HASHES ONLY: anyone could have changed the files and sealed them again."


def demanded(
    keys: list[Path] | None, unsigned: bool
) -> tuple[list["PublicKey"], list["PublicKey"] | None]:
    """Give the keys that must all have signed, and those of which one must have."""
    from aerorig.evidence.keyring import trusted_keys
    from aerorig.evidence.keys import load_public_key

    if keys and unsigned:
        raise UsageError("--key asks for a signature and --unsigned for none; give one of them")
    return list(map(load_public_key, keys or ())), None if keys or unsigned else trusted_keys()


def advice(problems: str) -> list[str]:
    """Say how to go on, if a signature is among the problems."""
    from aerorig.evidence.keyring import trusted_folder
    from aerorig.evidence.verify import NOT_TRUSTED, UNSIGNED

    if NOT_TRUSTED in problems:
        return [
            "Get the signer's public key from the signer, and not from the bundle. Give it with "
            f"--key, or put it in {trusted_folder()}."
        ]
    return ["--unsigned checks the hashes alone."] if UNSIGNED in problems else []
