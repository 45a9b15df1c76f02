"""A link that is only a model of when packets arrive."""

from functools import partial
from random import Random
from typing import Any

from aerorig.bench.link_settings import PacketLink
from aerorig.core.ids import SIDES, STATION_OF
from aerorig.core.scheduler import Scheduler
from aerorig.core.seeds import derive_seed
from aerorig.events import BurstSent, LinkAdded
from aerorig.events.records import Add
from aerorig.links.packet import Pipe
from aerorig.network.datalink import DataLink, Packet


class PacketDataLink(DataLink):
    """It is always up. Each packet is logged as a burst that has no frames."""

    def __init__(
        self, added: LinkAdded, link: PacketLink, scheduler: Scheduler, log: Add, seed: int
    ) -> None:
        super().__init__(added, link, scheduler, log, seed)
        self._link = link
        self._pipes = {
            side: Pipe(link, STATION_OF[side], Random(derive_seed(seed, side))) for side in SIDES
        }

    def change_channel(self, changes: dict[str, Any]) -> None:
        super().change_channel(changes)
        for pipe in self._pipes.values():
            pipe.layer = self._link.model_copy(update=dict(self.settings))

    def _carry(self, packet: Packet) -> None:
        sender, number, size = packet.sender, packet.number, len(packet.octets)
        passage = self._pipes[sender].send(size, packet.due_s + self._link.tx_lead_s)
        packet.due_s = passage.arrival_s
        self._log(
            BurstSent(
                burst=number,
                station=STATION_OF[sender],
                start_s=passage.start_s,
                end_s=passage.end_s,
                frames=(),
                labels=(f"datagram {number}",),
                resent_frames=0,
                bit_rate=None,
                slots=None,
            )
        )
        arrive = partial(self._arrived, packet, packet.octets, fragments=self._link.fragments(size))
        self._scheduler.call_at(passage.arrival_s, arrive)
