"""Keeps a DTLS session between an aircraft and the server for as long as the flight lasts."""

from random import Random
from typing import Literal, NamedTuple

from pydantic import Field

from aerorig.bench.link_settings import PacketLink
from aerorig.core.ids import SIDES, Side, other
from aerorig.core.scheduler import Alarm
from aerorig.core.settings import Settings
from aerorig.events import ConnectionBegun, KeyUpdateOrdered
from aerorig.network.datalink import DataLink
from aerorig.network.run import Ends, Run
from aerorig.network.service import Service
from aerorig.protocols.dtls.session import RECORD_OVERHEAD_BYTES
from aerorig.protocols.dtls.standing.connection import Connection
from aerorig.protocols.dtls.standing.outfit import Outfit, Saved

_EARLIER = PacketLink(equipment="ideal", rate=10**9, delay_s=0.001)
"""Carries the handshakes that stand for those before an aircraft came."""
_EARLIER_S = 0.5
_LARGEST_RECORD_BYTES = 2**14 - 1
_LOOK_AGAIN_S = 1.0


class SessionRules(Settings):
    key_update_s: float = Field(3600.0, ge=0, le=10**6)
    """DTLS 1.3: how often the aircraft updates the keys of both sides. 0 is never."""
    lifetime_s: float = Field(0.0, ge=0, le=10**6)
    """The age at which a session is replaced. Messages wait for the new one. 0 is never."""
    ticket_age_s: float = Field(1800.0, ge=0, le=10**6)
    """The mean age of the ticket or session that an aircraft comes with. Each is from 0 to twice
    as old, and a restart in that time reaches it too."""
    new_address: Literal["never", "on-move", "on-handoff"] = "never"
    """When an aircraft gets a new IP address. `on-move` is a change of link, and `on-handoff` is
    also a change of ground station."""
    retry_s: float = Field(30.0, ge=1, le=3600)
    """The mean pause after a handshake has failed."""


class PastRestart(NamedTuple):
    """One that the server had before the aircraft entered."""

    ago_s: float
    kept_tickets: bool


class DtlsService(Service):
    def __init__(
        self, run: Run, ends: Ends, outfit: Outfit, rules: SessionRules, first_link: str, seed: int
    ) -> None:
        super().__init__(run, ends)
        self.past_restart: PastRestart | None = None
        self.wakes_on_demand = False
        """While it waits its turn, whether a message from the aircraft ends that wait."""
        self._outfit, self._rules, self._first_link = outfit, rules, first_link
        self._random = Random(seed)
        self._connection: Connection | None = None
        self._saved: Saved = {}
        self._age_s = 0
        self._due: str | None = "entry"
        """Why it will connect as soon as it has a link."""
        self._waits_its_turn = self._is_earlier = False
        self._unseen: set[Side] = set()
        """The own stacks that were sent a message, and haven't shown it yet."""
        self._next_step = Alarm(run.scheduler, self._renew)
        self._key_update = Alarm(run.scheduler, self._update_keys)
        self._look_again = Alarm(run.scheduler, self._look_for_losses)

    @property
    def is_connected(self) -> bool:
        connection = self._connection
        return bool(connection and all(map(connection.is_established, SIDES)))

    @property
    def is_waited_for(self) -> bool:
        """Whether the ground has a message for it."""
        return bool(self._outboxes["server"])

    def room(self, side: Side) -> int:
        return min(self._outfit.profile.mtu(side) - RECORD_OVERHEAD_BYTES, _LARGEST_RECORD_BYTES)

    def write(self, random: Random, size: int) -> bytes:
        data = random.randbytes(size)
        return data if self._outfit.is_all_agents else data.hex()[: size - 1].encode() + b"\n"

    def prepare(self, *, entering: bool) -> None:
        """One that is already there has its session. One that enters has what its profile keeps."""
        reconnect = self._outfit.profile.reconnect
        if entering and reconnect == "none":
            return
        link, scheduler = self.run.add_link(_EARLIER, self.ends), self.run.scheduler
        self._is_earlier = True
        self._connect("before the run" if not entering else "before its entry", link)

        def finish() -> None:
            self._is_earlier = False
            link.remove()
            if entering:
                self._age_what_it_came_with()
            if self.is_connected and not (entering and reconnect == "resume"):
                self._time_renewals(self._random.random())
            else:
                self.reconnect("entry")

        scheduler.call_at(scheduler.now_s + _EARLIER_S, finish)

    def flush(self) -> None:
        if self._waits_its_turn and self.wakes_on_demand and self._outboxes["client"]:
            self.take_turn()
        super().flush()

    def doubt(self, since_s: float) -> None:
        """A handshake that is under way has its own timer, unless its server has gone."""
        if (connection := self._connection) is None:
            return
        was_made = connection.made_s is not None and connection.made_s <= since_s
        if was_made or "server" not in connection.endpoints:
            self.reconnect("the server is silent")

    def reconnect(self, reason: str) -> None:
        """Both sides give the session up. The aircraft begins another once it has a link."""
        self._end(reason, *SIDES)
        self._connection, self._due = None, reason
        self._connect_if_due()

    def lose_server(self, *, keeps_tickets: bool, announced: bool) -> None:
        """The server restarts. If that is `announced`, the aircraft waits for `take_turn`."""
        reason = "the server restarted"
        self._end(reason, "server")
        if not keeps_tickets:
            self._saved.pop("server", None)
        if announced:
            self._waits_its_turn = True
            self.reconnect(reason)

    def take_turn(self) -> None:
        self._waits_its_turn = False
        self._connect_if_due()

    def close(self) -> None:
        super().close()
        self._saved, self._due = {}, None
        if self._connection:
            self._connection.end("the aircraft left", *SIDES)
        self._connection = None
        for alarm in (self._next_step, self._key_update, self._look_again):
            alarm.set(None)

    def _age_what_it_came_with(self) -> None:
        self._age_s = round(self._random.uniform(0, 2 * self._rules.ticket_age_s))
        if (restart := self.past_restart) and self._age_s > restart.ago_s:
            self.lose_server(keeps_tickets=restart.kept_tickets, announced=False)

    def _follow(self, link: DataLink, moved: bool, new_address: bool) -> None:
        """OpenSSL has no connection identifiers, so no session outlives its address."""
        if (connection := self._connection) is None:
            self._connect_if_due()
        elif new_address:
            self.reconnect("a new address")
        elif moved and self._outfit.profile.reconnect != "carry-on":
            self.reconnect(f"a move to the {link.settings.name} link")
        else:
            connection.path.move_to(link)
            for side, endpoint in connection.endpoints.items():
                endpoint.retime(self._outfit.timers_s[link.settings.name][side])

    def _is_ready(self, side: Side) -> bool:
        connection = self._connection
        return bool(connection and connection.is_established(side)) and (
            other(side) not in self._unseen
        )

    def _emit(self, side: Side, message: bytes) -> None:
        assert self._connection
        endpoints = self._connection.endpoints
        if (receiver := endpoints.get(other(side))) and not receiver.abilities.binary:
            # A program's output is searched for one message at a time.
            receiver.expect(message)
            self._unseen.add(other(side))
            self._look_again.set(self.run.scheduler.now_s + _LOOK_AGAIN_S)
        endpoints[side].send(message)

    def _look_for_losses(self) -> None:
        if self._connection and self._connection.path.datagrams_in_transit:
            self._look_again.set(self.run.scheduler.now_s + _LOOK_AGAIN_S)
        elif self._unseen:
            self._unseen.clear()
            self.flush()

    def _received(self, side: Side, data: bytes) -> None:
        """A program may put several lines in one record."""
        for message in [data] if self._outfit.is_all_agents else data.splitlines(keepends=True):
            self.on_message(side, message)
        if side in self._unseen:
            self._unseen.remove(side)
            self.flush()

    def _connect_if_due(self) -> None:
        if self._due and self.link and self.link.is_up("client") and not self._waits_its_turn:
            self._connect(self._due, self.link)

    def _connect(self, reason: str, link: DataLink) -> None:
        self._due = None
        path = self._open_path("dtls", link)
        self.run.record.add(
            ConnectionBegun(
                session=path.record.opened.session,
                node=self.ends["client"].id,
                reason=reason,
                on_air=not self._is_earlier,
            )
        )
        name = self._first_link if self._is_earlier else link.settings.name
        self._connection = Connection(
            self.run,
            path,
            self._outfit,
            name,
            self._saved if "client" in self._saved else {},
            self._age_s,
            self._changed,
            self._received,
        )

    def _changed(self) -> None:
        connection, now_s = self._connection, self.run.scheduler.now_s
        if connection is None or self._is_earlier:
            return
        if connection.error:
            self._end(connection.error, *SIDES)
            self._connection = None
            self._next_step.set(now_s + self._random.uniform(0.5, 1.5) * self._rules.retry_s)
        elif connection.made_s is not None:
            self._time_renewals(1.0)
        self.flush()

    def _end(self, reason: str, *sides: Side) -> None:
        self._next_step.set(None)
        self._key_update.set(None)
        self._unseen.clear()
        if connection := self._connection:
            if self._outfit.profile.reconnect == "resume" and connection.made_s is not None:
                for side in sides:
                    self._saved |= connection.save(side)
            connection.end(reason, *sides)

    def _time_renewals(self, share_left: float) -> None:
        rules, now_s = self._rules, self.run.scheduler.now_s
        if rules.lifetime_s:
            self._next_step.set(now_s + share_left * rules.lifetime_s)
        if rules.key_update_s and self._outfit.profile.dtls == "1.3":
            self._key_update.set(now_s + share_left * rules.key_update_s)

    def _renew(self) -> None:
        self.reconnect("its lifetime is over" if self._connection else "the last attempt failed")

    def _update_keys(self) -> None:
        """The aircraft asks, or else the server if the aircraft's stack takes no orders."""
        self._key_update.set(self.run.scheduler.now_s + self._rules.key_update_s)
        connection = self._connection
        if connection and self.is_connected and self.link and self.link.is_up("client"):
            obeying = (side for side in SIDES if connection.endpoints[side].abilities.obeys)
            if side := next(obeying, None):
                connection.path.record.add(KeyUpdateOrdered(side=side, both=True))
                connection.endpoints[side].update_keys("both")
