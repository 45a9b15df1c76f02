"""A link at work in a run: it carries packets between two nodes, and delays and loses them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from aerorig.bench.link_settings import Link
from aerorig.core.ids import SIDES, STATION_OF, Side, other
from aerorig.core.scheduler import Procedure, Scheduler, Wait
from aerorig.core.seeds import derive_seed
from aerorig.events import ChannelChanged, LinkAdded, LinkRemoved
from aerorig.events.records import Add
from aerorig.links.loss import Loss

LONGEST_WAIT_S = 6 * 3600.0
"""Of link time. Past the longest handshake that OpenSSL's timer can cover, with one resend."""


@dataclass(eq=False)
class Packet:
    """A datagram on the link, behind its headers."""

    sender: Side
    number: int
    octets: bytes
    header_bytes: int
    ended: Callable[["Packet", bytes | None], None]
    """Is given the octets that came out of the link, or None if the packet was lost."""
    due_s: float
    """The time of its latest step, by the link's model. The next counts from this, not from the
    clock, so that on the wall clock the rig's own delays don't add up."""
    late_s: float = 0.0
    """What the rig has added to that, in a link layer and its modems, which go by the clock."""


class DataLink(ABC):
    def __init__(
        self, added: LinkAdded, settings: Link, scheduler: Scheduler, log: Add, seed: int
    ) -> None:
        self.added = added
        self.settings = settings
        self._scheduler = scheduler
        self._log = log
        self._removed = False
        self._on_the_way: dict[Packet, None] = {}
        self._processing = Random(derive_seed(seed, "processing"))
        self._processed_s = dict.fromkeys(SIDES, 0.0)
        self._loss_random = {side: Random(derive_seed(seed, "loss", side)) for side in SIDES}
        self._loss = self._losses()

    @property
    def failure(self) -> str | None:
        """Why the link is down for good, if it is."""
        return "it was taken away" if self._removed else None

    @property
    def idle(self) -> bool:
        """Whether all that was sent has arrived, and has been acknowledged."""
        return not self._on_the_way

    def is_up(self, side: Side) -> bool:
        """Say whether that side takes the link for working."""
        return self.failure is None

    def set_up(self, *, handoff: bool = False) -> Procedure[str | None]:
        """Bring the link up, unless it is, and give the reason if that fails."""
        yield from ()
        return self.failure

    def settle(self) -> Procedure[str | None]:
        """Wait until the link is idle, or give the reason that it never will be."""
        limit_s = self._scheduler.now_s + LONGEST_WAIT_S
        yield Wait(lambda: self.idle or self.failure is not None, limit_s)
        if self.failure:
            return f"the link went down ({self.failure})"
        return None if self.idle else f"the link was still busy after {LONGEST_WAIT_S:g} s"

    def remove(self) -> None:
        """Take the link away. What is on its way is lost, and so is all that is sent later."""
        self._removed = True
        self._log(LinkRemoved())
        for packet in list(self._on_the_way):
            self._lose(packet)

    def change_channel(self, changes: dict[str, Any]) -> None:
        """Change settings that the link layer knows nothing of."""
        self.settings = self.settings.model_copy(update=changes)
        self._loss = self._losses()
        self._log(ChannelChanged(changes=changes))

    def confirm(self) -> None:  # noqa: B027
        """Raise any fault of the bench that is still on its way. Only radios have such."""

    def fade(self, fault: int, for_s: float, depth_db: float | None) -> None:
        """Weaken every signal from now on, or without a depth cut it off."""
        raise NotImplementedError("only a radio link has a channel")

    def send(self, packet: Packet) -> None:
        self._on_the_way[packet] = None
        network_s = self.settings.ground_delay_s if packet.sender == "server" else 0.0
        if self._removed:
            self._scheduler.call_at(self._scheduler.now_s, partial(self._lose, packet))
        elif network_s:
            packet.due_s += network_s
            self._scheduler.call_at(packet.due_s, partial(self._carry, packet))
        else:
            self._carry(packet)

    def _losses(self) -> dict[Side, Loss]:
        link = self.settings
        return {side: Loss(link.loss, link.loss_run, self._loss_random[side]) for side in SIDES}

    @abstractmethod
    def _carry(self, packet: Packet) -> None:
        """Take a packet to the other station, and call `_arrived` there, or else `_lose`."""

    def _arrived(self, packet: Packet, octets: bytes, *, fragments: int = 1) -> None:
        """Take the octets that came out of the link at `due_s`. Processing keeps their order."""
        receiver, link = other(packet.sender), self.settings
        deliver = partial(self._deliver, packet, octets, fragments)
        longest_s = 2 * link.processing_s(STATION_OF[receiver])
        network_s = link.ground_delay_s if receiver == "server" else 0.0
        if not (longest_s or network_s):
            deliver()
            return
        due_s = packet.due_s + network_s + self._processing.uniform(0, longest_s)
        self._processed_s[receiver] = packet.due_s = max(self._processed_s[receiver], due_s)
        self._scheduler.call_at(packet.due_s, deliver)

    def _deliver(self, packet: Packet, octets: bytes, fragments: int) -> None:
        lost = sum(self._loss[packet.sender].next_is_lost() for _ in range(fragments))
        self._end(packet, None if lost else octets)

    def _lose(self, packet: Packet) -> None:
        self._end(packet, None)

    def _end(self, packet: Packet, octets: bytes | None) -> None:
        if packet in self._on_the_way:
            del self._on_the_way[packet]
            packet.ended(packet, octets)
