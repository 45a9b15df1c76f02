"""What the peer does in either role. It does no I/O, and judges nothing that it receives."""

from abc import ABC, abstractmethod
from contextlib import suppress
from random import Random

from aerorig.core.ids import SIDES, Side, other
from aerorig.events import KeyLogged, MessageReceived, PeerRead, RunEvent
from aerorig.protocols.dtls.scripted.departures import (
    DATA,
    Deaf,
    Departure,
    Ignore,
    Insert,
    Omit,
    Probe,
)
from aerorig.protocols.dtls.scripted.inbox import Inbox, Message
from aerorig.protocols.dtls.scripted.outbox import Item
from aerorig.protocols.dtls.scripted.records import Records
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.protocols.dtls.scripted.state import Setup, State
from aerorig.protocols.dtls.scripted.writer import Writer
from aerorig.wire.cursor import Cursor
from aerorig.wire.names import ALERT_NAMES, Content, Extension
from aerorig.wire.protection import Epoch13
from aerorig.wire.protection12 import Protection12
from aerorig.wire.reassembly import split_fragments
from aerorig.wire.records import FullRecord, Plaintext, Record
from aerorig.wire.secrets import FIRST_APPLICATION_EPOCH, HANDSHAKE_EPOCH

_KEY_LOG_LABELS = {
    HANDSHAKE_EPOCH: "HANDSHAKE_TRAFFIC_SECRET",
    FIRST_APPLICATION_EPOCH: "TRAFFIC_SECRET_0",
}
_WARNING = 1


class Peer(ABC):
    def __init__(self, script: Script, setup: Setup, seed: int) -> None:
        """The script's terms must all be filled in."""
        self.script, self.side = script, script.side
        self.state = State(script.side, script.terms, setup, Random(seed))
        self.records = Records(script.terms.connection_id)
        self.writer = Writer(script, self.state, self.records)
        self.writer.unmarked += script.of(Probe)
        self.events: list[RunEvent] = []
        self.ignored: list[Departure] = []
        """These two wait to be taken, as the writer's datagrams do."""
        self.complete = False
        """Whether the stack has answered or acknowledged all of the handshake."""
        self.is_ended = False
        """Whether the stack has sent a fatal alert, or close_notify."""
        self.progress = 0
        """It grows with each new part of the stack's handshake."""
        self._inbox = Inbox(other(script.side))
        self._first_copies = Inbox(other(script.side))
        self._has_ignored_an_ack = False
        self._last_flight: list[Item] = []

    def start(self) -> None:  # noqa: B027
        """Have a client send its hello."""

    def receive(self, datagram: bytes) -> None:
        if deafness := self.script.of(Deaf):
            self.ignored += deafness
            return
        for record, plain in self.records.open(datagram):
            read = PeerRead(side=self.side, names=["unreadable"])
            self.events.append(read)
            if record and plain:
                with suppress(ValueError):  # What the stack sent is malformed, or is no key.
                    self._read(record, plain, read)
                self.writer.flush()

    def resend(self) -> None:
        if not self.script.of(Deaf):
            self.writer.resend(self.writer.unanswered)

    @property
    def can_send_data(self) -> bool:
        return (FIRST_APPLICATION_EPOCH if self.state.is_13 else 1) in self.records.writers

    def send_data(self) -> bytes:
        """A peer that left out its ChangeCipherSpec sends this in the clear."""
        line = self.writer.write(DATA).content
        self.writer.flush()
        return line

    def send_later(self, insert: Insert) -> None:
        """Send a message after the handshake. A hello is that of a new connection."""
        self.state.own_random, self.state.cookie = self.state.random.randbytes(32), b""
        self.writer.insert(insert)
        self.writer.flush()
        if not self.state.is_13:  # Nothing would acknowledge it.
            self.writer.unanswered = []

    def farewell(self) -> list[bytes]:
        """Give alerts that end the session in whichever epoch the stack has reached."""
        self.writer.datagrams.clear()
        for epoch in [self.writer.epoch] if self.complete else [*self.records.writers, 0]:
            self.writer.epoch = epoch
            alert = Insert("Alert", body="0100" if self.complete else "0228")
            self.writer.write("Alert", alert)
        self.writer.flush()
        return [each.payload for each in self.writer.datagrams]

    @abstractmethod
    def _take(self, message: Message) -> None:
        """Act on the stack's next message of the handshake, whichever it is."""

    def _read(self, record: Record, plain: Plaintext, read: PeerRead) -> None:
        read.epoch, read.sequence = plain.epoch, plain.sequence
        read.connection_id = record.connection_id
        read.version = record.header[1:3].hex() if isinstance(record, FullRecord) else None
        match plain.content:
            case Content.HANDSHAKE:
                self._read_handshake(plain, read)
            case Content.ACK:
                self._read_ack(plain.data, read)
            case Content.ALERT:
                level, code = plain.data
                read.names, read.alert = ["Alert"], ALERT_NAMES.get(code, f"alert {code}")
                read.fatal = level != _WARNING
                self.is_ended |= read.fatal or read.alert == "close_notify"
            case Content.APPLICATION_DATA:
                read.names = [DATA]
                self.events.append(MessageReceived(side=self.side, data=plain.data))
            case Content.CHANGE_CIPHER_SPEC:
                read.names = ["ChangeCipherSpec"]

    def _read_handshake(self, plain: Plaintext, read: PeerRead) -> None:
        inbox, read.names = self._inbox, []
        for fragment in split_fragments(inbox.sender, plain.data):
            read.names.append(name := self._first_copies.name(fragment))
            read.differs |= self._first_copies.differs(fragment, plain.epoch)
            is_first = self._first_copies.add(fragment, plain.epoch)
            read.resent += [] if is_first else [name]
            self.progress += is_first
            if is_first and (ignoring := self.script.of(Ignore, name)):
                self.ignored += ignoring
                return
            is_new = inbox.add(fragment, plain.epoch)
            if not is_new and name == "Finished":
                self.writer.resend(self._last_flight)
        self.state.to_acknowledge.add((plain.epoch, plain.sequence))
        if not plain.epoch and self.side == "server":  # RFC 6347, 4.2.1
            sequences = self.records.next_sequence
            sequences[0] = max(sequences[0], plain.sequence)
        for message in inbox.due():
            if message.name == "KeyUpdate" and message.epoch >= FIRST_APPLICATION_EPOCH:
                self.state.keys.update(inbox.sender, message.epoch)
                self._install(inbox.sender, message.epoch + 1)
            elif not self.complete and message.epoch < FIRST_APPLICATION_EPOCH:
                self._take(message)
        may_acknowledge = self.state.is_13 and self.writer.epoch >= FIRST_APPLICATION_EPOCH
        is_final = self.complete and self.side == "server" and plain.epoch
        if may_acknowledge and (is_final or plain.epoch >= FIRST_APPLICATION_EPOCH):
            self.writer.step("ACK")

    def _read_ack(self, data: bytes, read: PeerRead) -> None:
        listed = Cursor(Cursor(data).vector(2))
        read.names = ["ACK"]
        while listed.remaining:
            read.acknowledges.append((listed.number(8), listed.number(8)))
        if (ignoring := self.script.of(Ignore, "ACK")) and not self._has_ignored_an_ack:
            if self.can_send_data:
                self._has_ignored_an_ack = True
                self.ignored += ignoring
            return
        if self.side == "server" and not self.complete:
            return  # Its flight is answered by the client's.
        for item in self.writer.acknowledge(read.acknowledges):
            self.complete |= item.name == "Finished"
            if (
                item.name == "KeyUpdate"
                and item.epoch == self.writer.epoch >= FIRST_APPLICATION_EPOCH
            ):
                self.state.keys.update(self.side, item.epoch)
                self.writer.epoch += 1
                self._install(self.side, self.writer.epoch)

    def _note_hello(self, sent_name: str) -> None:
        """Go on with what the hello held once the script had changed it."""
        if sent := self.writer.built.get(sent_name):
            self.state.randoms[self.side] = (sent.read("random") or b"").ljust(32)[:32]

    def _take_connection_id(self) -> None:
        theirs = self.state.their_extensions.get(Extension.CONNECTION_ID)
        if theirs and self.state.terms.connection_id is not None:
            self.records.their_connection_id = Cursor(theirs).vector(1)

    def _enter_13(self, epoch: int) -> None:
        """Install and log both sides' keys of an epoch."""
        for side in SIDES:
            self._install(side, epoch)
            label = f"{side.upper()}_{_KEY_LOG_LABELS[epoch]}"
            self._log_key(label, self.state.keys.traffic[side, epoch])

    def _install(self, sender: Side, epoch: int) -> None:
        keys = self.state.keys
        table = self.records.writers if sender == self.side else self.records.readers
        table[epoch] = Epoch13(keys.suite, epoch, keys.traffic[sender, epoch])

    def _enter_12(self, *, extended: bool) -> None:
        """Derive the keys from what there is so far, unless that has been done."""
        state, keys = self.state, self.state.keys
        if keys.master:
            return
        keys.derive_master(state.premaster, state.both_randoms, extended=extended)
        self._log_key("CLIENT_RANDOM", keys.master)
        randoms = state.both_randoms[32:] + state.both_randoms[:32]
        tables = {self.side: self.records.writers, other(self.side): self.records.readers}
        for side, table in tables.items():
            table[1] = Protection12(keys.suite, keys.master, randoms, side)

    def _step_12(self, name: str) -> None:
        """An added ChangeCipherSpec takes effect if the one that is due is omitted."""
        writer, script = self.writer, self.script
        for added in writer.insert_before(name):
            if added == "ChangeCipherSpec" and (omissions := script.of(Omit, added)):
                writer.unmarked += omissions
                self._enter_12(extended=self._extends_master_secret)
                writer.epoch = 1
        if writer.write_due(name) and name == "ChangeCipherSpec":
            writer.epoch = 1

    @property
    def _extends_master_secret(self) -> bool:
        hellos = (
            ("ServerHello",) if self.side == "server" else ("second ClientHello", "ClientHello")
        )
        sent = next(filter(None, map(self.writer.built.get, hellos)), None)
        own = sent is not None and sent.read("extended_master_secret") is not None
        return own and Extension.EXTENDED_MASTER_SECRET in self.state.their_extensions

    def _log_key(self, label: str, secret: bytes) -> None:
        line = f"{label} {self.state.both_randoms[:32].hex()} {secret.hex()}"
        self.events.append(KeyLogged(line=line, side=self.side))


def listed_codes(vector: bytes, length_bytes: int = 2) -> list[int]:
    """Read a list of two-byte code points. No bytes at all are an empty list."""
    data = Cursor(vector).vector(length_bytes) if vector else b""
    return [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
