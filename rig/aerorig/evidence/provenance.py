"""Finds out which code, libraries and commits a run uses."""

import hashlib
import platform
import re
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

import aeromodem
from aerorig.core import shipped
from aerorig.events.plan import Origin

RIG_SOURCE = Path(__file__).resolve().parent.with_name("__init__.py")


class Git:
    """Judges each work tree once, so that the bundle being written can't make it dirty."""

    def __init__(self) -> None:
        self._trees: dict[str, tuple[str | None, bool]] = {}

    def origin(self, of: str, file: Path) -> Origin:
        file = file.resolve()
        tracked = _git(file.parent, "ls-files", "--error-unmatch", "--", file.name)
        tree = tracked and _git(file.parent, "rev-parse", "--show-toplevel")
        if not tree:
            return Origin(of=of, commit=None, dirty=None)
        if tree not in self._trees:
            changes = _git(file.parent, "status", "--porcelain", "--untracked-files=normal")
            self._trees[tree] = _git(file.parent, "rev-parse", "HEAD"), changes != ""
        commit, dirty = self._trees[tree]
        return Origin(of=of, commit=commit, dirty=dirty)


def _git(folder: Path, *arguments: str) -> str | None:
    command = ["git", "--no-optional-locks", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout.strip()


def rig_sha256() -> str:
    """Tell apart two states of the Python source that have the same version number."""
    digest = hashlib.sha256()
    for package in (RIG_SOURCE.parent, Path(aeromodem.__file__).parent):
        for file in sorted(package.rglob("*.py")):
            source = file.read_bytes()
            digest.update(f"{file.relative_to(package)} {len(source)}\n".encode() + source)
    for file in sorted((shipped.FIXTURES / "presets").glob("*.toml")):
        digest.update(file.read_bytes())  # A seeded run's times depend on these as on the source.
    return digest.hexdigest()


def host() -> dict[str, str]:
    return {"system": platform.platform(), "python": platform.python_version()}


@cache
def libraries() -> dict[str, str]:
    needed = (each for each in metadata.requires("aerorig") or () if "extra ==" not in each)
    names = ["aerorig", *(re.split(r"[^\w.-]", each)[0] for each in needed)]
    return {name: metadata.version(name) for name in names}
