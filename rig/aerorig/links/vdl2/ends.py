"""One end of an AVLC link, from its set-up to its failure. Its station gives it the channel."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from random import Random

from aerorig.links.segments import SegmentQueue
from aerorig.links.station import LinkDown, LinkUp, Output
from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.bounds import setup_bound_s
from aerorig.links.vdl2.connection import Connection
from aerorig.links.vdl2.connectionless import Connectionless
from aerorig.links.vdl2.frames import NUMBERED, Frame, FrameKind, StationPair
from aerorig.links.vdl2.parameters import Vdl2Parameters
from aerorig.links.vdl2.request import LinkRequest

Transfer = Connection | Connectionless
"""How packets cross a link that is up."""


class LinkEnd(ABC):
    """What both ends share. They differ in how a link comes up."""

    def __init__(
        self,
        parameters: Vdl2Parameters,
        route: StationPair,
        random: Random,
        lead_s: float,
        load: Callable[[], float] | None = None,
    ) -> None:
        """`load` gives the share of time that the channel is busy, where that is measured."""
        self.outward = route
        self.outputs: list[Output] = []
        self._inward = StationPair(route.destination, route.source)
        self._parameters = parameters
        self._random = random
        self._lead_s = lead_s
        self._load = load or (lambda: parameters.load)
        self._queue = SegmentQueue()
        self._link: LinkRequest | Transfer | None = None
        self._unnumbered: Frame | None = None
        """An XID, DISC or DM that leads the next burst."""
        self._setup_limit_s: float | None = None

    @abstractmethod
    def connect(self, now_s: float, *, handoff: bool = False) -> None: ...

    @abstractmethod
    def _receive_link_xid(self, frame: Frame, sequencing: int, now_s: float) -> None: ...

    @property
    def idle(self) -> bool:
        if self._queue or self.outputs or self._unnumbered:
            return False
        return self._link is None or (isinstance(self._link, Transfer) and self._link.idle)

    @property
    def expiry_s(self) -> float | None:
        """When T1, T3 or T4 expires. They wait for the end of any burst, which may answer."""
        return None if self._link is None else self._link.expiry_s

    @property
    def fixed_times_s(self) -> list[float | None]:
        """The deadlines that hold whatever is on the air."""
        ack_due_s = self._link.ack_due_s if isinstance(self._link, Connection) else None
        return [self._setup_limit_s, ack_due_s]

    def send(self, packet: bytes) -> None:
        self._queue.append(packet)

    def receive(self, frames: Iterable[bytes], start_s: float, now_s: float) -> None:
        for frame in filter(None, map(self._inward.decode, frames)):
            self._receive(frame, start_s, now_s)

    def transmission_ended(self, now_s: float) -> None:
        if self._link is not None:
            self._link.transmission_ended(now_s)

    def wants_channel(self, now_s: float) -> bool:
        return self._unnumbered is not None or (
            self._link is not None and self._link.wants_channel(now_s)
        )

    def run_timers(self, now_s: float, quiet: bool) -> None:
        link = self._link
        if self._setup_limit_s is not None and self._setup_limit_s <= now_s:
            outcome: Output = LinkDown("the channel was too busy to set the link up")
        elif link is None or isinstance(link, Connectionless):
            return
        elif quiet and (expiry_s := link.expiry_s) is not None and expiry_s <= now_s:
            outcome = link.expire()
        else:
            return
        if isinstance(outcome, LinkDown):
            self._give_up(outcome, now_s)
        else:
            self.outputs.append(outcome)

    def next_burst(self) -> tuple[list[Frame], int]:
        """Give the frames to send, and how many of them have been sent before."""
        frames, resent = ([], 0) if self._link is None else self._link.next_burst()
        if self._unnumbered is not None:
            frames.insert(0, self._unnumbered)
            self._unnumbered = None
        return frames, resent

    def _receive(self, frame: Frame, start_s: float, now_s: float) -> None:
        if frame.kind is FrameKind.XID:
            if (sequencing := xid.link_sequencing(frame)) is not None:
                self._receive_link_xid(frame, sequencing, now_s)
        elif isinstance(self._link, Transfer):
            if frame.kind in self._link.kinds:
                self.outputs += self._link.receive(frame, start_s, now_s)
            elif frame.kind in (FrameKind.DISC, FrameKind.DM):
                self._drop_link(LinkDown(f"the peer has no link: it sent {frame.label}"))
        elif self._link is None and frame.kind in NUMBERED:
            self._unnumbered = Frame(FrameKind.DM, response=True)

    def _open_link(self, t4_s: float, now_s: float) -> None:
        if self._parameters.connectionless:
            self._link = Connectionless(self._parameters, self._queue)
        else:
            self._link = Connection(
                self._parameters, self._queue, self._random, self._lead_s, t4_s, now_s, self._load
            )
        self._unnumbered = self._setup_limit_s = None
        self.outputs.append(LinkUp())

    def _give_up(self, why: LinkDown, now_s: float) -> None:
        self._drop_link(why)
        self._unnumbered = Frame(FrameKind.DISC)

    def _drop_link(self, why: LinkDown) -> None:
        self._link = self._unnumbered = self._setup_limit_s = None
        self._queue = SegmentQueue()
        self.outputs.append(why)


class AircraftEnd(LinkEnd):
    attempts = 0

    def connect(self, now_s: float, *, handoff: bool = False) -> None:
        if self._link is None:
            number = self.attempts % xid.ATTEMPT_NUMBERS
            self.attempts += 1
            self._link = LinkRequest(
                self._parameters, self._random, self._lead_s, number, self._load, handoff
            )
            bound_s = setup_bound_s(self._parameters, self._lead_s)
            self._setup_limit_s = now_s + bound_s * (1 - self._parameters.load) / (1 - self._load())

    def _receive_link_xid(self, frame: Frame, sequencing: int, now_s: float) -> None:
        asked = self._link
        if frame.response and isinstance(asked, LinkRequest) and asked.is_answered_by(sequencing):
            self._open_link(self._parameters.t4_aircraft_s, now_s)


class GroundEnd(LinkEnd):
    """Once started it answers every link request, also after a link has gone down."""

    _started = False
    _accepted_attempt: int | None = None

    def connect(self, now_s: float, *, handoff: bool = False) -> None:
        self._started = True

    def _receive_link_xid(self, frame: Frame, sequencing: int, now_s: float) -> None:
        if frame.response or not self._started:
            return
        attempt = xid.attempt_number(sequencing)
        if isinstance(self._link, Transfer) and (
            self._link.heard_peer or attempt != self._accepted_attempt
        ):
            self._drop_link(LinkDown("the aircraft asked for a new link"))
        # A link that is still there was set up by this same request, whose response was lost.
        if self._link is None:
            self._accepted_attempt = attempt
            self._open_link(self._parameters.t4_ground_s, now_s)
        self._unnumbered = xid.link_response(sequencing, handoff=xid.is_handoff(frame))


class CallingGroundEnd(GroundEnd):
    """An aircraft may miss the DISC of a failed link. So this end then asks it for a handoff."""

    _calls = 0
    _call_s: float | None = None

    @property
    def is_spent(self) -> bool:
        """Whether it has no link, and nothing more to send."""
        return self._link is None and self._unnumbered is None and self._call_s is None

    @property
    def fixed_times_s(self) -> list[float | None]:
        return [*super().fixed_times_s, self._call_s]

    def run_timers(self, now_s: float, quiet: bool) -> None:
        super().run_timers(now_s, quiet)
        if self._call_s is not None and self._call_s <= now_s:
            self._call_s = None
            if self._link is None and self._calls < self._parameters.transmissions:
                self._unnumbered = xid.handoff_call(self._calls)
                self._calls += 1
                self._call_later(now_s)

    def _give_up(self, why: LinkDown, now_s: float) -> None:
        super()._give_up(why, now_s)
        self._calls = 0
        self._call_later(now_s)

    def _call_later(self, now_s: float) -> None:
        t3_s = self._parameters.t3_s(self._calls, self._random.random(), self._load())
        self._call_s = now_s + t3_s
