"""The aircraft's side of link set-up: one request, its retries, and the timer T3."""

from collections.abc import Callable
from random import Random

from aerorig.links.station import LinkDown, Notice
from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.frames import Frame
from aerorig.links.vdl2.parameters import Vdl2Parameters


class LinkRequest:
    def __init__(
        self,
        parameters: Vdl2Parameters,
        random: Random,
        lead_s: float,
        number: int,
        load: Callable[[], float],
        handoff: bool,
    ) -> None:
        self._load = load
        self._handoff = handoff
        self._parameters = parameters
        self._random = random
        self._lead_s = lead_s
        self._number = number
        self._transmissions = 0
        self._due = True
        self.expiry_s: float | None = None

    def wants_channel(self, now_s: float) -> bool:
        return self._due

    def is_answered_by(self, sequencing: int) -> bool:
        return self._transmissions > 0 and xid.attempt_number(sequencing) == self._number

    def expire(self) -> Notice | LinkDown:
        if self._transmissions >= self._parameters.transmissions:
            return LinkDown(f"no answer to {self._transmissions} link requests")
        self._due, self.expiry_s = True, None
        return Notice("T3 expired", {"transmissions": self._transmissions})

    def next_burst(self) -> tuple[list[Frame], int]:
        """Give the frames to send, and how many of them have been sent before."""
        if not self._due:
            return [], 0
        retry, self._due = self._transmissions, False
        self._transmissions += 1
        return [xid.link_request(self._number, retry, handoff=self._handoff)], min(retry, 1)

    def transmission_ended(self, now_s: float) -> None:
        if not self._due and self.expiry_s is None:
            t3_s = self._parameters.t3_s(
                self._transmissions - 1, self._random.random(), self._load()
            )
            self.expiry_s = now_s + t3_s + self._lead_s
