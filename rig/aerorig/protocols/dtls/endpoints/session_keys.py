"""Takes one session's keys from a stack's key log."""

import re

from aerorig.core.ids import Side
from aerorig.events import KeyLogged
from aerorig.events.records import SessionRecord

_KEY_LINE = re.compile(r"^[A-Z0-9_]+ ([0-9a-fA-F]{64}) [0-9a-fA-F]+(?=\s)", re.MULTILINE)


class SessionKeys:
    def __init__(self, side: Side, record: SessionRecord) -> None:
        self._side, self._record = side, record
        self._logged: set[str] = set()

    def take(self, keylog: bytes, hellos: bytes | set[bytes]) -> None:
        """Log each key once. The file may hold those of other sessions, which are no evidence.

        `hellos` is this session's ClientHellos joined, or the set of their randoms.
        """
        for line in _KEY_LINE.finditer(keylog.decode("utf-8-sig", "replace")):
            if line[0] not in self._logged and bytes.fromhex(line[1]) in hellos:
                self._logged.add(line[0])
                self._record.add(KeyLogged(line=line[0], side=self._side))
