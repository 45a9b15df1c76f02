"""The link between one aircraft and one ground station of a shared channel."""

from collections import deque
from collections.abc import Callable
from functools import partial

from aerorig.core.ids import SIDES, STATION_OF, Side, other
from aerorig.events import LinkAdded, LinkChanged, LinkNoted
from aerorig.events.records import Add
from aerorig.links.hub import Called
from aerorig.links.station import Delivered, LinkDown, LinkUp, Notice, Output
from aerorig.network.datalink import DataLink, Packet
from aerorig.network.shared_radio import SharedRadio


class SharedDataLink(DataLink):
    """It comes up once. An aircraft that loses it makes another, even with the same station."""

    def __init__(
        self,
        aircraft: SharedRadio,
        ground: SharedRadio,
        changed: "Callable[[SharedDataLink], None]",
        added: LinkAdded,
        log: Add,
        seed: int,
    ) -> None:
        """`changed` is called when either end has come up or gone down."""
        channel = aircraft.channel
        super().__init__(added, channel.link, channel.run.scheduler, log, seed)
        self.ground = ground
        self.down_reason: str | None = None
        """Why the aircraft has given it up. It may not know that the ground has."""
        self._radios: dict[Side, SharedRadio] = {"client": aircraft, "server": ground}
        self._up = dict.fromkeys(SIDES, False)
        self._in_transit: dict[Side, deque[Packet]] = {side: deque() for side in SIDES}
        self._changed = changed
        for side, radio in self._radios.items():
            radio.listeners[self._peer_of(side)] = partial(self._take, side)

    @property
    def failure(self) -> str | None:
        return self.down_reason or super().failure

    def is_up(self, side: Side) -> bool:
        return self._up[side] and not self._removed

    def ask(self, *, handoff: bool) -> None:
        self._radios["client"].connect(self.ground.address, handoff=handoff)

    def remove(self) -> None:
        for side, radio in self._radios.items():
            radio.forget(self._peer_of(side))
        super().remove()

    def _peer_of(self, side: Side) -> int:
        return self._radios[other(side)].address

    def _carry(self, packet: Packet) -> None:
        if self.is_up(packet.sender):
            self._in_transit[packet.sender].append(packet)
            self._radios[packet.sender].send(self._peer_of(packet.sender), packet.octets)
        else:
            self._scheduler.call_at(self._scheduler.now_s, partial(self._lose, packet))

    def _take(self, side: Side, output: Output | Called) -> None:
        match output:
            case Delivered(octets):
                self._delivered(self._in_transit[other(side)], octets)
            case LinkUp():
                self._change(side, None)
            case LinkDown(reason):
                self._change(side, reason)
            case Called() if self._up[side]:
                self._change(side, "the ground station asked for a handoff")
            case Notice(what, details):
                self._log(LinkNoted(station=STATION_OF[side], what=what, details=dict(details)))

    def _delivered(self, waiting: deque[Packet], octets: bytes) -> None:
        """Packets keep their order. One that nobody sent fails its UDP checksum."""
        if any(each.octets == octets for each in waiting):
            while waiting[0].octets != octets:
                self._lose(waiting.popleft())
            waiting[0].due_s = self._scheduler.now_s
            self._arrived(waiting.popleft(), octets)

    def _change(self, side: Side, down_reason: str | None) -> None:
        self._up[side] = down_reason is None
        self._log(LinkChanged(station=STATION_OF[side], up=self._up[side], reason=down_reason))
        if down_reason:
            while self._in_transit[side]:
                self._lose(self._in_transit[side].popleft())
            if side == "client":
                self.down_reason = down_reason
        self._changed(self)
