"""Puts a file on a board, unless it is there already, and reads its hash back."""

import hashlib
import re
import time
from dataclasses import dataclass

from aerorig.core.errors import BenchError
from aerorig.targets.board.log import tell
from aerorig.targets.board.shell import Shell

_REPORT_EVERY_S = 5.0
_DIGESTS = {64: "sha256", 32: "md5"}
"""By their length in hex. Older Yocto images have no sha256sum."""


@dataclass(frozen=True)
class ReadBack:
    """A file's hash as the board computes it."""

    function: str
    digest: str

    def facts(self) -> dict[str, str]:
        return {"hash_read_back": self.function, "digest_read_back": self.digest}


def read_hash(shell: Shell, path: str) -> ReadBack | None:
    output = shell.run(f"[ ! -f {path} ] || sha256sum <{path} 2>/dev/null || md5sum <{path}")
    found = re.search(r"^([0-9a-f]{64}|[0-9a-f]{32}) ", output, re.MULTILINE)
    return ReadBack(_DIGESTS[len(found[1])], found[1]) if found else None


def install(shell: Shell, content: bytes, path: str, title: str) -> ReadBack:
    """Give the hash by which the board's copy was found to be the same. `path` is quoted."""
    if found := _same(shell, content, path):
        return found
    shell.run(f'mkdir -p "$(dirname {path})" && : >{path}.new')
    shell.put(content, f"{path}.new", _Progress(title).show)
    shell.run(f"[ ! -f {path}.new ] || {{ chmod 755 {path}.new && mv {path}.new {path}; }} && sync")
    if found := _same(shell, content, path):
        return found
    raise BenchError(f"{title}: the hash read back from the board is not that of the file sent")


def _same(shell: Shell, content: bytes, path: str) -> ReadBack | None:
    found = read_hash(shell, path)
    is_same = found and hashlib.new(found.function, content).hexdigest() == found.digest
    return found if is_same else None


class _Progress:
    """Prints whole lines, which suit a terminal, Robot's console and a CI log alike."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._began_s = self._shown_s = time.monotonic()
        self._announced = False

    def show(self, sent: int, total: int) -> None:
        now_s = time.monotonic()
        if self._announced and sent < total and now_s - self._shown_s < _REPORT_EVERY_S:
            return
        self._announced, self._shown_s = True, now_s
        line = f"{self._title}: {sent / total:.0%} of {total / 1000:,.0f} kB"
        if 0 < sent < total:
            line += f", {(now_s - self._began_s) * (total - sent) / sent:.0f} s left"
        tell(line)
