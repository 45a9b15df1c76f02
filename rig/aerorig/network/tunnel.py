"""Joins two namespaces' TUN devices to a path, and measures how late the rig is with that."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from aerorig.analysis.timing_error import TOLERANCE, TimingError, timing_error
from aerorig.bench.link_settings import Link, PacketLink
from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError, ImpossibleError, TooLateError, UsageError
from aerorig.core.ids import SIDES, STATION_OF, Side, other
from aerorig.events import PacketTimed, ProgramHeldUp, TunnelOpened
from aerorig.network.datalink import Packet
from aerorig.network.path import UNTOUCHED, Handling, IpPath
from aerorig.network.run import Run
from aerorig.targets.cpu_waits import CpuWaits
from aerorig.targets.namespaces.pair import Pair
from aerorig.targets.namespaces.settings import IpSettings

OWN_ERROR_S = 0.0004
"""What the rig allows itself for each packet. docs/results/networks.md has the measurement."""

_SMALL_PACKET_BYTES = 60
_MOST_BYTES_IN_TRANSIT = 1 << 25


def check_link(link: Link, settings: IpSettings) -> None:
    """Refuse a link on which IP packets would be charged or timed wrongly."""
    if link.headers == "compressed":
        raise ImpossibleError(
            "the rig models compressed headers only for DTLS over UDP, and real IP packets keep "
            "their own; use headers=full"
        )
    if not isinstance(link, PacketLink):
        return
    if settings.mtu > link.link_mtu:
        raise ImpossibleError(
            f"IP packets of {settings.mtu} bytes don't fit the link's link_mtu of {link.link_mtu}"
        )
    trip_s = min(_shortest_trip_s(link, sender) for sender in SIDES)
    if trip_s < (least_s := OWN_ERROR_S / TOLERANCE):
        raise ImpossibleError(
            f"this link is too fast for real IP packets: a small one crosses it in "
            f"{1000 * trip_s:.2g} ms, and the rig needs {1000 * least_s:g} ms to keep its own "
            f"timing error within {100 * TOLERANCE:g} %; raise delay_s"
        )


def _shortest_trip_s(link: PacketLink, sender: Side) -> float:
    fixed_s = link.tx_lead_s + link.delay_s + link.ground_delay_s
    sending_s = link.sending_s(STATION_OF[sender], _SMALL_PACKET_BYTES)
    return fixed_s + sending_s + link.processing_s(STATION_OF[other(sender)])


@contextmanager
def _no_full_collection() -> Iterator[None]:
    """Python's search of all its objects for garbage would hold the rig up for tens of ms."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 1 << 30)
    try:
        yield
    finally:
        gc.set_threshold(young, middle, old)


@dataclass
class _Transit:
    sent_s: float
    worst_step_s: float = 0.0
    """The latest that the rig came to anything while a radio link carried it."""


class Tunnel:
    def __init__(
        self, run: Run, path: IpPath, settings: IpSettings, namespaces: Pair | None = None
    ) -> None:
        """Without `namespaces` it makes a fresh pair, which lasts until the run is over."""
        clock = run.scheduler.clock
        if not isinstance(clock, WallClock):
            raise UsageError("Linux's own IP and TCP run only on the wall clock")
        check_link(path.link.settings, settings)
        if namespaces is None:
            hosts = {side: path.record.opened.addresses[side][0] for side in SIDES}
            made = run.bench.namespaces.pair(hosts, settings)
            namespaces = run.bench.run_parts.enter_context(made)
            run.bench.run_parts.enter_context(_no_full_collection())
        self.namespaces = namespaces
        self.handle: Callable[[Side, bytes], Handling | None] = lambda *_: UNTOUCHED
        """Says what to do with each packet. With None it is neither sent nor logged."""
        self.on_end: Callable[[Packet, PacketTimed | None, bool], None] = lambda *_: None
        """Is given each packet, its times unless it was lost, and whether the kernel took it."""
        self._clock = clock
        self._path = path
        self._in_transit: dict[int, _Transit] = {}
        self._bytes_in_transit = 0
        self._followed: dict[Side, CpuWaits] = {}
        path.on_end = self._deliver
        path.record.add(TunnelOpened(**namespaces["client"].stack))
        for side in SIDES:
            clock.watch(namespaces[side].device.fileno(), partial(self._read, side))

    def follow(self, side: Side, pid: int) -> None:
        """From now on, count this process's waits for a free CPU as timing error too."""
        self._followed[side] = CpuWaits(pid)

    def stop_following(self) -> None:
        self.note_cpu_waits()
        self._followed.clear()

    def note_cpu_waits(self) -> None:
        for side, waits in self._followed.items():
            if for_s := waits.take_s():
                self._path.record.add(ProgramHeldUp(side=side, for_s=for_s))

    def confirm(self, until_s: float | None = None) -> TimingError:
        """Raise a fault of the bench if the rig lost packets, or was too late until then."""
        self.note_cpu_waits()
        if unread := sum(each.unread for each in self.namespaces.values()):
            raise TooLateError(f"the kernel dropped {unread} packets that the rig had yet to read")
        error = timing_error(self._path.record, until_s)
        if error.refusal:
            raise TooLateError(error.refusal)
        return error

    def _read(self, sender: Side) -> None:
        self._note_late_steps()
        try:
            packets = list(self.namespaces[sender].device.read())
        except OSError as error:
            station = STATION_OF[sender]
            raise BenchError(f"the {station}'s TUN device is gone ({error.strerror})") from None
        for octets, monotonic_s in packets:
            if (handling := self.handle(sender, octets)) is None:
                continue
            sent_s = max(0.0, monotonic_s - self._clock.origin_s)
            number = self._path.send(sender, octets, handling, at_s=sent_s)
            if not handling.drop:
                self._in_transit[number] = _Transit(sent_s)
                self._bytes_in_transit += len(octets)
        if self._bytes_in_transit > _MOST_BYTES_IN_TRANSIT:
            raise BenchError(f"the {STATION_OF[sender]} floods the link, and the rig can't hold it")

    def _deliver(self, packet: Packet, octets: bytes | None) -> None:
        self._note_late_steps()
        transit = self._in_transit.pop(packet.number)
        self._bytes_in_transit -= len(packet.octets)
        if octets is None:
            self.on_end(packet, None, False)
            return
        delivered_s, taken = self._clock.now_s, True
        try:
            self.namespaces[other(packet.sender)].device.write(octets)
        except OSError:
            taken = False
        due_s = min(packet.due_s - packet.late_s, delivered_s - transit.worst_step_s)
        timed = PacketTimed(
            datagram=packet.number,
            sender=packet.sender,
            sent_s=transit.sent_s,
            due_s=max(transit.sent_s, due_s),
            delivered_s=delivered_s,
        )
        self._path.record.add(timed)
        self.on_end(packet, timed, taken)

    def _note_late_steps(self) -> None:
        """A packet link makes up for a late step. A link layer and its modems can't."""
        overdue_s = self._clock.take_overdue_s()
        if not isinstance(self._path.link.settings, PacketLink):
            for transit in self._in_transit.values():
                transit.worst_step_s = max(transit.worst_step_s, overdue_s)
