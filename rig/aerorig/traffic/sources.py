"""Hands a session numbered messages, each at its own time."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from aerorig.core.ids import Side
from aerorig.core.scheduler import Procedure, Wait
from aerorig.core.seeds import derive_seed
from aerorig.network.session import Session

_NUMBER_DIGITS = 6


@dataclass(frozen=True)
class MessageSource:
    sender: Side
    size_bytes: int
    times_s: Sequence[float]
    """On the run's clock. A message that is due while the last is on its way waits for that."""

    def feed(self, session: Session) -> Procedure[list[float | None]]:
        """Give each message's time from when it was due until it arrived, or None if it didn't."""
        random = Random(derive_seed(session.run.seed, "traffic", session.number))
        delays_s: list[float | None] = []
        for number, due_s in enumerate(self.times_s, 1):
            yield Wait(lambda: False, due_s)
            text = f"{number:0{_NUMBER_DIGITS}} {random.randbytes(self.size_bytes).hex()}"
            waited_s = session.scheduler.now_s - due_s
            transit_s = yield from session.send(self.sender, text[: self.size_bytes].encode())
            delays_s.append(None if transit_s is None else waited_s + transit_s)
        return delays_s
