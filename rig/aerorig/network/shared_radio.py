"""A shared channel at work: its air, and the radios that join link layers to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from aeromodem.bursts import Burst, Frame
from aerorig.air.coverage import Coverage
from aerorig.air.shared import SharedAir
from aerorig.air.tracks import Track
from aerorig.bench.link_settings import RadioLink
from aerorig.core.errors import BenchError
from aerorig.core.scheduler import Alarm
from aerorig.core.seeds import derive_seed
from aerorig.events import BurstReached, BurstShared
from aerorig.links.hub import Addressed, Called, Hub, Sighted
from aerorig.links.station import Notice, Output
from aerorig.network.run import Run

Listener = Callable[[Output | Called], None]


@dataclass
class Channel:
    name: str
    link: RadioLink
    coverage: Coverage
    run: Run
    radios: "dict[tuple[bool, int], SharedRadio]" = field(default_factory=dict)
    """By whether they are on the ground, and their address."""

    def __post_init__(self) -> None:
        link, run = self.link, self.run
        self.seed = derive_seed(run.seed, "channel", self.name)
        self.air = SharedAir(
            link.waveform,
            self.coverage,
            link.propagation.fading,
            run.scheduler,
            self.seed,
            self._report,
        )

    def _report(self, reached: BurstReached) -> None:
        vars(reached)["channel"] = self.name
        self.run.record.add(reached)


class SharedRadio:
    """It sleeps until its link layer has something to do, and only then asks about the carrier."""

    def __init__(
        self,
        channel: Channel,
        name: str,
        address: int,
        track: Track,
        make_hub: "Callable[[SharedRadio], Hub]",
        *,
        on_ground: bool,
    ) -> None:
        self.channel, self.name, self.address, self.track = channel, name, address, track
        self.listeners: dict[int, Listener] = {}
        """Who is told of the link with each peer."""
        self.on_sighting: Callable[[int, float], None] | None = None
        """Is given the address of each ground station that is heard, and the SNR."""
        self._air, self._scheduler = channel.air, channel.run.scheduler
        self._seat = self._air.join(name, on_ground, track, self)
        self._hub = make_hub(self)
        self._alarm = Alarm(self._scheduler, self._poll)
        self._looked_s = self._quiet_from_s = self._scheduler.now_s
        self._busy = self._polls_now = False
        self._snr_db = 0.0
        channel.radios[on_ground, address] = self
        self._input()

    def load(self) -> float:
        return self._air.load(self._seat)

    def close(self) -> None:
        self._alarm.set(None)
        self._air.leave(self._seat)
        del self.channel.radios[self._seat.on_ground, self.address]

    def connect(self, peer: int, *, handoff: bool) -> None:
        self._hub.connect(peer, self._input(), handoff=handoff)

    def forget(self, peer: int) -> None:
        self.listeners.pop(peer, None)
        if self._seat.index >= 0:
            self._input()
            self._hub.forget(peer)

    def send(self, peer: int, packet: bytes) -> None:
        self._hub.send(peer, packet, self._input())

    def heard(self, frames: Sequence[Frame]) -> None:
        self._snr_db = frames[0].snr_db
        self._hub.receive([each.data for each in frames], frames[0].time_s, self._input())

    def transmission_ended(self) -> None:
        if self._seat.index >= 0:
            self._hub.transmission_ended(self._input())

    def _input(self) -> float:
        """Give the time of an input, and have the link layer polled after this instant's others."""
        now_s = self._scheduler.now_s
        if not self._polls_now:
            self._polls_now = True
            self._sense(now_s)
            self._alarm.set(now_s)
        return now_s

    def _sense(self, now_s: float) -> None:
        """Tell the link layer what the carrier has done since it was last told."""
        hub = self._hub
        since_s = self._looked_s if hub.contending else now_s
        self._looked_s = self._quiet_from_s = now_s
        for from_s, until_s in self._air.carrier(self._seat, since_s):
            if from_s > now_s:
                break
            if not self._busy:
                hub.carrier_changed(True, max(from_s, since_s))
            self._busy = until_s > now_s
            if self._busy:
                self._quiet_from_s = until_s
                return
            hub.carrier_changed(False, until_s)
        if self._busy:
            self._busy = False
            hub.carrier_changed(False, now_s)

    def _poll(self) -> None:
        now_s, self._polls_now = self._scheduler.now_s, False
        if now_s > self._looked_s:
            self._sense(now_s)
        outputs = self._hub.poll(now_s)
        self._alarm.set(self._hub.deadline_s(self._quiet_from_s))
        for each in outputs:
            if self._seat.index < 0:
                return
            if isinstance(each, Addressed):
                self._transmit(each)
                continue
            peer, output = each
            if isinstance(output, Sighted):
                if self.on_sighting:
                    self.on_sighting(peer, self._snr_db)
            elif isinstance(output, Notice) and output.what == "slot missed":
                raise BenchError(f"{self.name} missed a slot: the host is too busy for real time")
            elif listener := self.listeners.get(peer):
                listener(output)

    def _transmit(self, addressed: Addressed) -> None:
        transmit, channel, to = addressed.transmit, self.channel, None
        if addressed.to is not None:
            peers = (channel.radios.get((not self._seat.on_ground, each)) for each in addressed.to)
            to = [each._seat for each in peers if each]
        burst = Burst(transmit.frames, transmit.bit_rate, transmit.slots)
        number, end_s = self._air.transmit(self._seat, burst, transmit.start_s, to)
        channel.run.record.add(
            BurstShared(
                channel=channel.name,
                burst=number,
                station=self.name,
                start_s=transmit.start_s,
                end_s=end_s,
                frames=transmit.frames,
                labels=transmit.labels,
                resent_frames=transmit.resent_frames,
                bit_rate=transmit.bit_rate,
                slots=transmit.slots,
            )
        )
