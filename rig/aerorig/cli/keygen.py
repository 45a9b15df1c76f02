"""`aerorig keygen`"""

from pathlib import Path
from typing import Annotated

import typer

from aerorig.cli import common


def keygen(
    out: Annotated[Path, typer.Option(metavar="NAME", help="Writes NAME and NAME.pub.")],
    post_quantum: Annotated[
        bool, typer.Option("--post-quantum", help="Make an ML-DSA-65 key, not an Ed25519 one.")
    ] = False,
    as_json: common.JsonOption = False,
) -> None:
    """Make a key pair for signing evidence."""
    from aerorig.evidence.keys import generate_key

    key = generate_key(out, post_quantum=post_quantum)
    if as_json:
        common.print_json({"key_id": key.id, "private": str(out), "public": f"{out}.pub"})
    else:
        print(f"Key {key.id}\nKeep {out} to yourself. Give {out}.pub to whoever verifies.")
