"""Keeps an aircraft on the best link that it can get: it finds stations, hands off and moves."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from aerorig.air.tracks import Track
from aerorig.bench.link_settings import Link
from aerorig.core.scheduler import Alarm
from aerorig.core.seeds import derive_seed
from aerorig.events import Attached, Detached
from aerorig.links.vdl2.hubs import GSIF_EVERY_S
from aerorig.network.datalink import DataLink
from aerorig.network.handoff_rules import HandoffRules
from aerorig.network.radios import aircraft_radio
from aerorig.network.run import Ends, Run
from aerorig.network.shared_link import SharedDataLink
from aerorig.network.shared_radio import SharedRadio

Change = Literal["entry", "handoff", "move", "same station"]
_REVIEW_EVERY_S = 20.0
_HF_NEARER = 0.8
"""An aircraft changes to an HF station that is at most this share as far away as its own."""


@dataclass(frozen=True)
class Network:
    """What aircraft can use."""

    links: Mapping[str, Link]
    stations: Mapping[str, Mapping[int, SharedRadio]]
    """By the name of the link, and by address."""
    rules: HandoffRules


class _Choice(NamedTuple):
    link: str
    station: SharedRadio | None


class _Attachment(NamedTuple):
    choice: _Choice
    link: DataLink
    own_radio: SharedRadio | None
    """The aircraft's, if it was tuned for this link alone."""


class Roaming:
    def __init__(
        self,
        run: Run,
        network: Network,
        ends: Ends,
        address: int,
        track: Track,
        preferred: Sequence[str],
        attached: Callable[[DataLink, Change], None],
        recovered: Callable[[], None],
    ) -> None:
        """`recovered` is called when an end of the link in use has come up again."""
        self._run, self._network, self._rules = run, network, network.rules
        self._ends, self._name, self._address, self._track = ends, ends["client"].id, address, track
        self._preferred, self._attached, self._recovered = preferred, attached, recovered
        self._heard: dict[int, tuple[float, float]] = {}
        """The level of each VHF station, and when it was last heard."""
        self._failed_hf: SharedRadio | None = None
        self._current: _Attachment | None = None
        self._trying: _Attachment | None = None
        self._draining: list[_Attachment] = []
        self._last: _Choice | None = None
        self._reason, self._why_lost = "", "it has no link"
        self._started = False
        self._settled_s = run.scheduler.now_s + GSIF_EVERY_S[1]
        """By then it has had the chance to hear every VHF station in range."""
        self._alarm = Alarm(run.scheduler, self._review)
        self._vhf: SharedRadio | None = None
        if "vhf" in preferred:
            channel = next(iter(network.stations["vhf"].values())).channel
            self._vhf = aircraft_radio(channel, self._name, address, track)
            self._vhf.on_sighting = self._sighted

    def start(self) -> None:
        """Until now, it has only listened."""
        self._started = True
        self._review()

    def close(self) -> None:
        self._started = False
        self._alarm.set(None)
        for each in (self._current, self._trying, *self._draining):
            if each:
                self._remove(each)
        if self._vhf:
            self._vhf.close()

    def _sighted(self, address: int, snr_db: float) -> None:
        now_s = self._run.scheduler.now_s
        if address in self._network.stations["vhf"]:
            self._heard[address] = snr_db, now_s
            current = self._current and self._current.choice.station
            is_content = current and current.address == address and snr_db >= self._rules.poor_db
            if self._started and not is_content:
                self._alarm.set(now_s)

    def _review(self) -> None:
        now_s = self._run.scheduler.now_s
        self._alarm.set(now_s + _REVIEW_EVERY_S)
        self._heard = {k: v for k, v in self._heard.items() if now_s - v[1] < self._rules.tg2_s}
        current = self._current and self._current.choice
        station = current and current.link == "vhf" and current.station
        if station and station.address not in self._heard:
            self._lose("TG2 expired: the ground station is no longer heard")
            current = None
        if (wanted := self._choose(current)) is None or wanted == current:
            return
        if trying := self._trying:
            rank = self._preferred.index
            if rank(wanted.link) >= rank(trying.choice.link):
                return
            self._remove(trying)
        if current is None:
            self._reason = self._why_lost
        elif wanted.link == current.link:
            self._reason = "another station is clearly better"
        else:
            self._reason = f"the {wanted.link} link is now the best in range"
        self._try(wanted)

    def _choose(self, current: _Choice | None) -> _Choice | None:
        for name in self._preferred:
            station = current.station if current and current.link == name else None
            if name == "vhf":
                if best := self._best_on_vhf(station, is_elsewhere=bool(current and not station)):
                    return _Choice(name, best)
                if self._run.scheduler.now_s < self._settled_s:
                    return None
            else:
                return _Choice(name, self._best_on_hf(station) if name == "hf" else None)
        return None

    def _best_on_vhf(self, own: SharedRadio | None, *, is_elsewhere: bool) -> SharedRadio | None:
        rules, levels = self._rules, {address: db for address, (db, _) in self._heard.items()}
        if not levels:
            return None
        best = max(levels, key=levels.__getitem__)
        if own and levels[own.address] >= min(rules.poor_db, levels[best] - rules.better_db):
            best = own.address
        if self._run.scheduler.now_s < self._settled_s and not own and levels[best] < rules.poor_db:
            return None
        is_last_resort = self._preferred[-1] == "vhf"
        if is_last_resort or levels[best] >= rules.usable_db + rules.better_db * is_elsewhere:
            return self._network.stations["vhf"][best]
        return None

    def _best_on_hf(self, own: SharedRadio | None) -> SharedRadio:
        """An aircraft's system table says where the HF stations are."""
        here = self._track.at(self._run.scheduler.now_s)
        stations = list(self._network.stations["hf"].values())
        return min(
            [each for each in stations if each is not self._failed_hf] or stations,
            key=lambda each: here.distance_m(each.track.at(0)) * (_HF_NEARER if each is own else 1),
        )

    def _try(self, choice: _Choice) -> None:
        run, (name, station) = self._run, choice
        if name == "hf" and self._current and self._current.choice.link == "hf":
            self._lose(self._reason, failed=False)  # It has one HF radio.
        for each in list(self._draining):
            if each.choice == choice or name == each.choice.link == "hf":
                self._remove(each)
        if station is None:
            link = run.add_link(self._network.links[name], self._ends)
            self._arrive(_Attachment(choice, link, None))
            return
        own = None
        if name != "vhf":
            own = aircraft_radio(station.channel, self._name, self._address, self._track)
        radio = own or self._vhf
        assert radio
        added, log, seed = run.log_link(station.channel.link, self._ends)
        shared = SharedDataLink(
            radio, station, self._changed, added, log, derive_seed(seed, "link")
        )
        self._trying = _Attachment(choice, shared, own)
        shared.ask(handoff=self._last is not None and self._last.link == name)

    def _changed(self, link: SharedDataLink) -> None:
        trying, current = self._trying, self._current
        if trying and link is trying.link:
            if link.is_up("client"):
                self._trying = None
                self._arrive(trying)
            elif link.down_reason:
                self._remove(trying)
                self._avoid(trying.choice)
        elif current and link is current.link:
            if not link.down_reason:
                self._recovered()
                return
            self._lose(link.down_reason)
            if current.choice.link == "hf":
                self._avoid(current.choice)
            self._alarm.set(self._run.scheduler.now_s)

    def _avoid(self, choice: _Choice) -> None:
        """A VHF station is tried again once it is heard again, and an HF station after another."""
        assert choice.station
        if choice.link == "vhf":
            self._heard.pop(choice.station.address, None)
        else:
            self._failed_hf = choice.station
        self._alarm.set(self._run.scheduler.now_s)

    def _arrive(self, new: _Attachment) -> None:
        scheduler, last, (name, station) = self._run.scheduler, self._last, new.choice
        if old := self._current:
            self._draining.append(old)
            scheduler.call_at(scheduler.now_s + self._rules.tg5_s, partial(self._drained, old))
        change: Change = "entry"
        if last:
            change = "same station" if last == new.choice else "handoff"
            change = change if last.link == name else "move"
        self._current, self._last = new, new.choice
        self._run.record.add(
            Attached(
                node=self._name,
                link_id=new.link.added.link_id,
                link=name,
                station=station.name if station else None,
                change=change,
                reason=self._reason,
            )
        )
        self._attached(new.link, change)

    def _lose(self, reason: str, *, failed: bool = True) -> None:
        assert self._current
        self._why_lost = reason
        self._run.record.add(Detached(node=self._name, reason=reason, failed=failed))
        self._remove(self._current)

    def _drained(self, old: _Attachment) -> None:
        if old in self._draining:
            self._remove(old)

    def _remove(self, gone: _Attachment) -> None:
        if gone is self._current:
            self._current = None
        elif gone is self._trying:
            self._trying = None
        else:
            self._draining.remove(gone)
        gone.link.remove()
        if gone.own_radio:
            gone.own_radio.close()
