"""A link that is only a model of when packets arrive."""

from functools import partial
from random import Random

from aerorig.bench.datalink import STATION_OF, DataLink, Packet
from aerorig.bench.link_settings import PacketLink
from aerorig.evidence.events import SIDES, BurstSent
from aerorig.evidence.log import RunRecord
from aerorig.links.packet import Pipe
from aerorig.schedule.scheduler import Scheduler
from aerorig.seeds import derive_seed

PACKET_MODE = "packet-model"


class PacketDataLink(DataLink):
    """It is always up. Each packet is logged as a burst that has no frames."""

    failure = None

    def __init__(
        self, link: PacketLink, scheduler: Scheduler, record: RunRecord, seed: int
    ) -> None:
        super().__init__(link, scheduler, record, seed)
        self._link = link
        self._pipes = {
            side: Pipe(link, STATION_OF[side], Random(derive_seed(seed, side))) for side in SIDES
        }

    def connect(self) -> None:
        return None

    def _carry(self, packet: Packet) -> None:
        sender, number, size = packet.sender, packet.number, len(packet.octets)
        ready_s = self._scheduler.now_s + self._link.tx_lead_s
        passage = self._pipes[sender].send(size, ready_s)
        self._record.add(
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
