"""Opens a bundle for a command that relies on what it says."""

from collections.abc import Sequence
from pathlib import Path

from aerorig.evidence.derive import load_results
from aerorig.evidence.errors import EvidenceError
from aerorig.evidence.keys import PublicKey
from aerorig.evidence.results import Results
from aerorig.evidence.verify import UNFINISHED, verify


def verified_results(folder: Path, keys: Sequence[PublicKey] = ()) -> Results:
    """A run that was interrupted but sealed is given too, with the verdict "unfinished"."""
    check_hashes(folder, keys)
    return load_results(folder)


def check_hashes(folder: Path, keys: Sequence[PublicKey] = ()) -> None:
    """Refuse a bundle or a campaign's folder that is not as it was sealed."""
    problems = [problem for problem in verify(folder, keys).problems if problem != UNFINISHED]
    if problems:
        raise EvidenceError(f"{folder} does not verify: {'; '.join(problems[:5])}")
