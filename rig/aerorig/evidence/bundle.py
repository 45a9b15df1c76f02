"""Opens a bundle for a command that relies on what it says."""

from collections.abc import Sequence
from pathlib import Path

from aerorig.core.errors import EvidenceError
from aerorig.evidence.derive import load_results
from aerorig.evidence.keys import PublicKey
from aerorig.evidence.results import Results
from aerorig.evidence.verify import UNFINISHED, verify


def verified_results(
    folder: Path, keys: Sequence[PublicKey] = (), any_of: Sequence[PublicKey] | None = None
) -> Results:
    """A run that was interrupted but sealed is given too, with the verdict "unfinished"."""
    check_hashes(folder, keys, any_of)
    return load_results(folder)


def check_hashes(
    folder: Path, keys: Sequence[PublicKey] = (), any_of: Sequence[PublicKey] | None = None
) -> None:
    """Refuse a bundle or a campaign's folder that is not as it was sealed."""
    problems = [each for each in verify(folder, keys, any_of).problems if each != UNFINISHED]
    if problems:
        raise EvidenceError(f"{folder} does not verify: {'; '.join(problems[:5])}")
