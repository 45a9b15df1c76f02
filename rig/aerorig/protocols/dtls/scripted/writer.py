"""Sends the peer's messages. This is where a script omits, adds and changes them."""

from collections.abc import Iterator

from aerorig.core.errors import LackingError, UsageError
from aerorig.protocols.dtls.scripted import messages
from aerorig.protocols.dtls.scripted.departures import (
    DATA,
    RAW,
    SECOND_HELLO,
    SOUND,
    Change,
    Departure,
    Fragment,
    Insert,
    Move,
    Omit,
    Repeat,
    Replay,
    Seal,
)
from aerorig.protocols.dtls.scripted.edits import LONGEST_BYTES, edit_field, from_hex
from aerorig.protocols.dtls.scripted.fields import Field
from aerorig.protocols.dtls.scripted.outbox import Item, Outbox, Outgoing
from aerorig.protocols.dtls.scripted.records import RecordNumber, Records
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.protocols.dtls.scripted.state import State
from aerorig.wire.names import Content, HandshakeType

_LONGEST_DATAGRAM_BYTES = LONGEST_BYTES + 5000


class Writer:
    def __init__(self, script: Script, state: State, records: Records) -> None:
        self.epoch = 0
        self.datagrams: list[Outgoing] = []
        """Those that wait to be taken."""
        self.unanswered: list[Item] = []
        """The flight that is resent until the stack answers or acknowledges it."""
        self.built: dict[str, Field] = {}
        """The latest of each message, as it was sent."""
        self.unmarked: list[Departure] = []
        """Those that the next message will show."""
        self._script, self._state = script, state
        self._outbox = Outbox(script, records, state.setup.mtu)
        self._flight: list[Item] = []
        self._next_sequence = 0
        self._first_sent: dict[str, list[Outgoing]] = {}
        self._acknowledged: set[RecordNumber] = set()

    def step(self, name: str) -> Field | None:
        """Do what the script wants at the place where this message is due."""
        list(self.insert_before(name))
        return self.write_due(name)

    def insert_before(self, name: str) -> Iterator[str]:
        """Give each added message's name once it is written."""
        for each in self._script.of(Insert):
            if each.before == name:
                self.insert(each)
                yield each.message
        self.unmarked += self._script.of(Move, name)

    def write_due(self, name: str) -> Field | None:
        if omissions := self._script.of(Omit, name):
            self.unmarked += omissions
            return None
        sent = self.write(name)
        for each in self._script.of(Repeat, name):
            self.unmarked.append(each)
            self.write(name)
        return sent

    def insert(self, insert: Insert) -> None:
        self.unmarked.append(insert)
        for _ in range(insert.count):
            self.write(insert.message, insert)

    def write(self, name: str, insert: Insert | None = None) -> Field:
        try:
            return self._write(name, insert)
        except ValueError as error:  # That would pass for a malformed message of the stack's.
            raise LackingError(f"the scripted peer can't make this {name}: {error}") from error

    def _write(self, name: str, insert: Insert | None) -> Field:
        names = ("ClientHello", name) if name == SECOND_HELLO else (name,)
        tree = messages.build(name, self._state)
        if insert and insert.body is not None:
            tree.value = from_hex(insert.body)
        self._change(tree, names)
        kind = messages.HANDSHAKE_TYPES.get(name)
        content = None if name == RAW else messages.CONTENTS.get(name, Content.HANDSHAKE)
        item = Item(name, content, tree.encoded, self.epoch, kind or 0)
        item.is_resent = kind is not None or (name == "ChangeCipherSpec" and not insert)
        for seal in self._script.of(Seal, *names):
            item.form = seal.form
            self.unmarked.append(seal)
        for item.fragment in self._script.of(Fragment, *names) if kind is not None else ():
            self.unmarked.append(item.fragment)
        if insert and insert.form != SOUND:
            item.form = insert.form
        if kind is not None:
            self._number(item, is_forged=bool(insert and insert.form.epoch is not None))
        item.shows, self.unmarked = self.unmarked, []
        self._flight.append(item)
        self.built[name] = tree
        return tree

    def flush(self) -> None:
        """Send the flight. If its last message was omitted, the one before shows that."""
        flight, self._flight = self._flight, []
        if not flight:
            return
        flight[-1].shows += self.unmarked
        self.unmarked = []
        if any(each.is_resent for each in flight):
            self.unanswered = flight
            self._state.to_acknowledge.clear()
        datagrams = self._outbox.transmit(flight, first=True)
        for item in flight:
            if item.name not in self._first_sent and (item.name != DATA or item.shows):
                holding = (d for d in datagrams if any(n == item.name for n, _ in d.records))
                self._first_sent[item.name] = list(holding)
        self._queue(datagrams)

    def resend(self, flight: list[Item]) -> None:
        self._queue(self._outbox.transmit(flight, first=False))

    def replay(self, replay: Replay) -> None:
        for each in self._first_sent.get(replay.message, ()):
            self.datagrams.append(Outgoing(each.payload, shows=[replay]))

    def acknowledge(self, numbers: list[RecordNumber]) -> list[Item]:
        """Give the flight, if this completes its acknowledgement."""
        self._acknowledged.update(numbers)
        flight = [each for each in self.unanswered if each.is_resent]
        if not all(any(sent <= self._acknowledged for sent in each.numbers) for each in flight):
            return []
        self.unanswered = []
        return flight

    def _change(self, tree: Field, names: tuple[str, ...]) -> None:
        """A change counts only if it changed something. Signatures are made after all others."""
        changes = self._script.of(Change, *names)
        for each in sorted(changes, key=lambda each: each.path.endswith(("signature", "body"))):
            if found := tree.find(each.path):
                before = found.encoded
                edit_field(found, each.edit)
                self.unmarked += [each] if found.encoded != before else []

    def _number(self, item: Item, *, is_forged: bool) -> None:
        """One in an epoch of its own stands for a forgery, and so is no part of the handshake."""
        item.sequence = self._next_sequence
        if is_forged:
            item.is_resent = False
            item.sequence *= item.kind != HandshakeType.CLIENT_HELLO
        else:
            self._next_sequence += 1
            self._state.keys.add(item.kind, item.sequence, item.data)

    def _queue(self, datagrams: list[Outgoing]) -> None:
        if any(len(each.payload) > _LONGEST_DATAGRAM_BYTES for each in datagrams):
            raise UsageError("the script makes a record that no UDP datagram can hold")
        self.datagrams += datagrams
