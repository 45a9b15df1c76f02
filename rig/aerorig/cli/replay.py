"""`aerorig replay`"""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from aerorig.cli import common
from aerorig.cli.verify import KeysOption


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle made in loopback.")],
    keys: KeysOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run a bundle again from its seed, and confirm the same transcripts.

    This executes the suites and libraries that the bundle holds. Give --key, so that it does so
    only if someone whom you trust has signed them.
    """
    from aerorig.evidence.bundle import verified_results
    from aerorig.evidence.keys import load_public_key
    from aerorig.experiments.testrun import replay as replaying

    original = verified_results(folder, [load_public_key(key) for key in keys or ()])
    trust = "" if keys else " No signature was trusted."
    print(f"Replaying executes the bundle's own copy of the suites.{trust}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        again = replaying.replay(folder.resolve(), original, Path(scratch))
    found, count = list(replaying.differences(original, again)), len(list(again.handshakes))
    if as_json:
        common.print_json({"same": not found, "handshakes": count, "differences": found})
    else:
        same = f"The same verdicts, transcripts and bursts. Handshakes compared: {count}."
        print(*found, "NOT THE SAME" if found else same, sep="\n")
    raise typer.Exit(int(bool(found)))
