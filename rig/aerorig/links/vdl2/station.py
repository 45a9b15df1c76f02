"""The aircraft's and the ground's stations: a link's life, and their turns on the channel."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from aerorig.links.segments import SegmentQueue
from aerorig.links.station import LinkDown, LinkUp, Notice, Output
from aerorig.links.vdl2 import xid
from aerorig.links.vdl2.bounds import setup_bound_s
from aerorig.links.vdl2.connection import Connection
from aerorig.links.vdl2.connectionless import Connectionless, packets_ended
from aerorig.links.vdl2.csma import ChannelAccess
from aerorig.links.vdl2.frames import NUMBERED, Frame, FrameKind, StationPair
from aerorig.links.vdl2.parameters import Vdl2Parameters
from aerorig.links.vdl2.request import LinkRequest

Transfer = Connection | Connectionless
"""How packets cross a link that is up."""


class AvlcStation(ABC):
    """What both ends share. They differ in how a link comes up."""

    def __init__(
        self, parameters: Vdl2Parameters, route: StationPair, random: Random, lead_s: float
    ) -> None:
        self._parameters = parameters
        self._outward = route
        self._inward = StationPair(route.destination, route.source)
        self._random = random
        self._lead_s = lead_s
        self._access = ChannelAccess(parameters, random, lead_s)
        self._queue = SegmentQueue()
        self._link: LinkRequest | Transfer | None = None
        self._unnumbered: Frame | None = None
        """An XID response, DISC or DM that leads the next burst."""
        self._outputs: list[Output] = []
        self._polled_s = 0.0
        self._congested_s: float | None = None
        self._setup_limit_s: float | None = None

    @abstractmethod
    def connect(self, now_s: float) -> None: ...

    @abstractmethod
    def _receive_link_xid(self, response: bool, sequencing: int, now_s: float) -> None: ...

    def send(self, packet: bytes, now_s: float) -> None:
        self._queue.append(packet)

    def receive(self, frames: Sequence[bytes], start_s: float, now_s: float) -> None:
        for frame in filter(None, map(self._inward.decode, frames)):
            if frame.kind is FrameKind.XID:
                if (sequencing := xid.link_sequencing(frame)) is not None:
                    self._receive_link_xid(frame.response, sequencing, now_s)
            elif isinstance(self._link, Transfer):
                if frame.kind in self._link.kinds:
                    self._outputs += self._link.receive(frame, start_s, now_s)
                elif frame.kind in (FrameKind.DISC, FrameKind.DM):
                    self._drop_link(LinkDown(f"the peer has no link: it sent {frame.label}"))
            elif self._link is None and frame.kind in NUMBERED:
                self._unnumbered = Frame(FrameKind.DM, response=True)

    def carrier_changed(self, busy: bool, now_s: float) -> None:
        self._access.carrier_changed(busy, now_s)

    def transmission_ended(self, now_s: float) -> None:
        self._access.transmission_ended(now_s)
        if self._link is not None:
            self._link.transmission_ended(now_s)

    def poll(self, now_s: float) -> list[Output]:
        self._polled_s = now_s
        self._run_timers(now_s)
        wanted = self._unnumbered is not None or (
            self._link is not None and self._link.wants_channel(now_s)
        )
        won = self._access.contend(wanted, now_s)
        if won:
            self._transmit(now_s)
        self._watch_congestion(wanted and not won, now_s)
        outputs, self._outputs = self._outputs, []
        return outputs

    @property
    def deadline_s(self) -> float | None:
        times_s = [self._access.deadline_s, self._expiry_s, self._congested_s, self._setup_limit_s]
        if isinstance(self._link, Connection):
            times_s.append(self._link.ack_due_s)
        return min((at for at in times_s if at is not None and at > self._polled_s), default=None)

    @property
    def idle(self) -> bool:
        if self._queue or self._outputs or self._unnumbered or self._access.transmitting:
            return False
        return self._link is None or (isinstance(self._link, Transfer) and self._link.idle)

    @property
    def _expiry_s(self) -> float | None:
        """T1, T3 and T4 wait for the end of any burst, since it may bring the answer."""
        return self._link.expiry_s if self._link is not None and self._access.quiet else None

    def _run_timers(self, now_s: float) -> None:
        if self._setup_limit_s is not None and self._setup_limit_s <= now_s:
            outcome: Output = LinkDown("the channel was too busy to set the link up")
        elif isinstance(self._link, Connectionless):
            return
        elif self._link is not None and self._expiry_s is not None and self._expiry_s <= now_s:
            outcome = self._link.expire()
        else:
            return
        if isinstance(outcome, LinkDown):
            self._drop_link(outcome)
            self._unnumbered = Frame(FrameKind.DISC)
        else:
            self._outputs.append(outcome)

    def _watch_congestion(self, waiting: bool, now_s: float) -> None:
        if not waiting:
            self._congested_s = None
        elif self._congested_s is None or self._congested_s <= now_s:
            if self._congested_s is not None:
                self._outputs.append(Notice("TM2 expired: the channel is congested"))
            self._congested_s = now_s + self._parameters.tm2_s

    def _transmit(self, now_s: float) -> None:
        frames, resent = ([], 0) if self._link is None else self._link.next_burst()
        if self._unnumbered is not None:
            frames.insert(0, self._unnumbered)
            self._unnumbered = None
        octets = [self._outward.encode(frame) for frame in frames]
        labels = [frame.label for frame in frames]
        transmit = self._access.transmit(octets, labels, now_s, resent)
        self._outputs.append(replace(transmit, packets_abandoned=packets_ended(frames)))

    def _open_link(self, t4_s: float, now_s: float) -> None:
        if self._parameters.connectionless:
            self._link = Connectionless(self._parameters, self._queue)
        else:
            self._link = Connection(
                self._parameters, self._queue, self._random, self._lead_s, t4_s, now_s
            )
        self._unnumbered = self._setup_limit_s = None
        self._outputs.append(LinkUp())

    def _drop_link(self, why: LinkDown) -> None:
        self._link = self._unnumbered = self._setup_limit_s = None
        self._queue = SegmentQueue()
        self._outputs.append(why)


class AircraftStation(AvlcStation):
    _attempts = 0

    def connect(self, now_s: float) -> None:
        if self._link is None:
            number = self._attempts % xid.ATTEMPT_NUMBERS
            self._attempts += 1
            self._link = LinkRequest(self._parameters, self._random, self._lead_s, number)
            self._setup_limit_s = now_s + setup_bound_s(self._parameters, self._lead_s)

    def _receive_link_xid(self, response: bool, sequencing: int, now_s: float) -> None:
        request = self._link
        if response and isinstance(request, LinkRequest) and request.is_answered_by(sequencing):
            self._open_link(self._parameters.t4_aircraft_s, now_s)


class GroundStation(AvlcStation):
    """Once started it answers every link request, also after a link has gone down."""

    _started = False
    _accepted_attempt: int | None = None

    def connect(self, now_s: float) -> None:
        self._started = True

    def _receive_link_xid(self, response: bool, sequencing: int, now_s: float) -> None:
        if response or not self._started:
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
        self._unnumbered = xid.link_response(sequencing)
