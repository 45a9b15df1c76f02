"""Finds the benches, profiles, suites and published figures that come with Aerorig."""

from pathlib import Path

from aerorig.core.errors import UsageError
from aerorig.core.user_files import typed_path

_DATA = Path(__file__).parents[1] / "data"
FIXTURES = (_DATA / "fixtures").resolve()
SUITES = (_DATA / "suites").resolve()


def find(what: str, name_or_path: str, folder: Path, suffix: str) -> Path:
    """Give the user's file, or else the shipped one of that name, or else the user's folder."""
    path = typed_path(name_or_path)
    shipped = {file.stem: file for file in sorted(folder.glob(f"*{suffix}"))}
    try:
        if path.is_file():
            return path
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    if name_or_path.lower() in shipped:
        return shipped[name_or_path.lower()]
    if name_or_path and path.exists():
        return path
    raise UsageError(
        f"there is no {what} {name_or_path!r}; give a file, or one of: {', '.join(shipped)}"
    )
