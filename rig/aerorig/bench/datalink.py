"""A link at work in one run: it carries datagrams between the client and the server."""

import ipaddress
from collections import deque
from collections.abc import Callable

from aerorig.air.medium import Air
from aerorig.bench.link_settings import Link
from aerorig.bench.radio_station import RadioStation
from aerorig.errors import BenchError
from aerorig.evidence.events import SIDES, BurstSent, DatagramDelivered, DatagramSent, Side, other
from aerorig.evidence.log import RunRecord
from aerorig.links.headers import DTLS_PORT, HEADER_BYTES, Route
from aerorig.links.station import AIRCRAFT, GROUND
from aerorig.schedule.scheduler import Scheduler
from aerorig.seeds import derive_seed

STATION_OF: dict[Side, str] = {"client": AIRCRAFT, "server": GROUND}

_DOCUMENTATION_PREFIX = ipaddress.IPv6Address("2001:db8::")
_CLIENT_PORT = 49152


def addresses(seed: int) -> dict[Side, tuple[str, int]]:
    """Give each run an aircraft address of its own, so that Wireshark keeps sessions apart."""
    aircraft = _DOCUMENTATION_PREFIX + (0xA << 64) + derive_seed(seed, "address") % 2**32
    return {
        "client": (str(aircraft), _CLIENT_PORT),
        "server": (str(_DOCUMENTATION_PREFIX + 1), DTLS_PORT),
    }


class DataLink:
    def __init__(
        self, link: Link, air: Air, scheduler: Scheduler, record: RunRecord, seed: int
    ) -> None:
        self.settings = link
        self.receivers: dict[Side, Callable[[bytes], None]] = {}
        """Who is given each side's datagrams."""
        self._scheduler = scheduler
        self._record = record
        self._datagrams = 0
        self._in_transit: dict[Side, deque[tuple[int, bytes]]] = {side: deque() for side in SIDES}
        bursts: list[BurstSent] = []
        self._stations = {
            name: RadioStation(name, station, air, scheduler, record, bursts, self._delivered)
            for name, station in link.stations(seed, link.tx_lead_s).items()
        }
        self._ends = [self._stations[AIRCRAFT], self._stations[GROUND]]

    @property
    def up(self) -> bool:
        return all(station.up for station in self._ends)

    @property
    def failure(self) -> str | None:
        """Why a station gave the link up, if one has."""
        for station in self._ends:
            if station.down_reason:
                return f"{station.name}: {station.down_reason}"
        return None

    @property
    def datagrams_in_transit(self) -> int:
        return sum(map(len, self._in_transit.values()))

    def connect(self) -> str | None:
        """Set the link up, and give the reason if that fails."""
        for station in self._stations.values():
            station.connect()
        limit_s = self.settings.setup_bound_s(self.settings.tx_lead_s)
        self._scheduler.run_until(
            lambda: self.up or self.failure is not None, self._scheduler.now_s + limit_s
        )
        return None if self.up else self.failure or f"no answer in {limit_s:.0f} s"

    def send(self, sender: Side, payload: bytes, *, drop: bool = False) -> None:
        self._datagrams += 1
        form = self.settings.headers
        self._record.add(
            DatagramSent(
                datagram=self._datagrams,
                sender=sender,
                payload=payload,
                header_bytes=0 if drop else HEADER_BYTES[form],
                dropped=drop,
            )
        )
        if not drop:
            ends = self._record.start.addresses
            packet = Route(ends[sender], ends[other(sender)]).packet(payload, form, self._datagrams)
            self._in_transit[sender].append((self._datagrams, packet))
            self._stations[STATION_OF[sender]].send(packet)

    def _delivered(self, station: str, packet: bytes) -> None:
        receiver: Side = "client" if station == AIRCRAFT else "server"
        waiting = self._in_transit[other(receiver)]
        if not waiting or len(waiting[0][1]) != len(packet):
            raise BenchError(f"the link layer gave the {station} a packet out of turn")
        number, sent = waiting.popleft()
        self._record.add(DatagramDelivered(datagram=number, intact=packet == sent))
        self.receivers[receiver](packet[HEADER_BYTES[self.settings.headers] :])
