"""The bridge between two network namespaces, which any IP packet crosses."""

import gc
import time
from collections.abc import Mapping
from contextlib import closing

from aerorig.analysis.timing_error import TimingError
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link, PacketLink
from aerorig.core.errors import ImpossibleError, TooLateError
from aerorig.core.ids import SIDES, Side
from aerorig.events import PacketTimed
from aerorig.network.datalink import DataLink, Packet
from aerorig.network.path import UNTOUCHED, IpPath, Path
from aerorig.network.tunnel import Tunnel, check_link
from aerorig.scenarios.bridges.base import Bridge, BridgeSetup
from aerorig.scenarios.bridges.programs import Programs
from aerorig.targets.namespaces.settings import IpSettings
from aerorig.targets.rate_limit import MOST_DATAGRAMS_PER_S

IPV6_ADDRESSES: dict[Side, str] = {"client": "2001:db8::2", "server": "2001:db8::1"}
LINGER_S = 60.0
"""The longest that the link is given to fall silent, once the client's command has ended."""


class TunBridge(Bridge):
    """The namespaces, and the programs in them, outlast a link that goes down."""

    def __init__(
        self,
        bench: Bench,
        setup: BridgeSetup,
        settings: IpSettings,
        commands: Mapping[Side, str],
        *,
        output_to_stderr: bool = False,
    ) -> None:
        super().__init__(bench, setup)
        check_link(setup.link, settings)
        _check_packet_rate(setup.link, settings)
        self._settings = settings
        self.namespaces = self._parts.enter_context(bench.namespaces.pair(IPV6_ADDRESSES, settings))
        programs = Programs(self.namespaces, commands, to_stderr=output_to_stderr)
        self.programs = self._parts.enter_context(closing(programs))
        self._timing = TimingError()
        self._leave_by_s: float | None = None
        self._offered = 0

    def confirm(self) -> None:
        """Raise a fault of the bench if what the programs measured is the rig, and not the link."""
        if self._timing.refusal:
            raise TooLateError(self._timing.refusal)
        for side in SIDES:
            dropped = self._direction(side).dropped
            unread = 0 if dropped["queue_full"] else dropped["unread"]
            if count := dropped["too_fast"] + unread:
                raise TooLateError(
                    f"{count:,} packets that the link had room for came too fast for the rig, and "
                    "were dropped; use a slower link, or a smaller --queue"
                )

    def _join(self, link: DataLink) -> Path:
        ends = {side: (IPV6_ADDRESSES[side], 0) for side in SIDES}
        path = IpPath(self._run.open_session("ip", link, ends), link)
        tunnel = Tunnel(self._run, path, self._settings, self.namespaces)
        tunnel.handle = lambda side, octets: UNTOUCHED if self._admit(side, len(octets)) else None
        tunnel.on_end = self._ended
        self._timing.change_clock()
        if not self.counts.link_failures:
            gc.freeze()  # Or Python's search of all that was imported would make packets late.
        return path

    def _ended(self, packet: Packet, timed: PacketTimed | None, taken: bool) -> None:
        self._count_end(packet.sender, len(packet.octets), packet.octets if timed else None)
        if timed:
            self._timing.add(timed)
            self._direction(packet.sender).refused += not taken

    def _look_around(self) -> None:
        counts = self.counts
        counts.timing_error_s = round(self._timing.error_s, 6)
        counts.worst_late_s = round(self._timing.worst_s, 6)
        counts.too_late = self._timing.refusal is not None
        for side in SIDES:
            self._direction(side).dropped["unread"] = self.namespaces[side].unread
        if not self._stopping:
            self._attend_programs()

    def _attend_programs(self) -> None:
        """What the client sent last, and TCP's farewell, still cross the link."""
        self.programs.attend(self.counts.link == "up")
        offered, self._offered = (
            self._offered,
            self.counts.client.offered + self.counts.server.offered,
        )
        if self._leave_by_s is not None:
            silent = offered == self._offered and not any(self._queued.values())
            if silent or time.monotonic() > self._leave_by_s:
                self.stop()
        elif self.programs.client_ended or self.programs.failure:
            self._leave_by_s = time.monotonic() + LINGER_S


def _check_packet_rate(link: Link, settings: IpSettings) -> None:
    if isinstance(link, PacketLink):
        rate = max(link.rate, link.rate_to_aircraft or 0) * (1 - link.load)
        if rate > (fastest := 8 * settings.mtu * MOST_DATAGRAMS_PER_S):
            raise ImpossibleError(
                f"this link is too fast for the bridge, which carries {MOST_DATAGRAMS_PER_S:,} "
                f"packets a second: {fastest:,} bit/s at an MTU of {settings.mtu}"
            )
