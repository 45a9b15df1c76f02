"""`aerorig replay`"""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from aerorig.cli import common, trust
from aerorig.core.errors import EvidenceError


def replay(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle made in loopback.")],
    keys: trust.KeysOption = None,
    unsigned: trust.UnsignedOption = False,
    as_json: common.JsonOption = False,
) -> None:
    """Run a bundle again from its seed, and confirm the same transcripts.

    This executes the suites and libraries that the bundle holds. So it does that only if someone
    whom you trust has signed them, unless you give --unsigned.
    """
    from aerorig.evidence.bundle import verified_results
    from aerorig.suites import replay as replaying

    try:
        original = verified_results(folder, *trust.demanded(keys, unsigned))
    except EvidenceError as error:
        raise EvidenceError(". ".join([str(error), *trust.advice(str(error))])) from None
    doubt = [trust.HASHES_ALONE] if unsigned else []
    print("Replaying executes the bundle's own copy of the suites.", *doubt, file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        again = replaying.replay(folder.resolve(), original, Path(scratch))
    found, count = list(replaying.differences(original, again)), len(list(again.handshakes))
    if as_json:
        common.print_json({"same": not found, "handshakes": count, "differences": found})
    else:
        same = f"The same verdicts, transcripts and bursts. Handshakes compared: {count}."
        print(*found, "NOT THE SAME" if found else same, sep="\n")
    raise typer.Exit(int(bool(found)))
