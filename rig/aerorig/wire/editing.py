"""Rewrites handshake messages inside their datagrams, as only a holder of the keys could."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from aerorig.wire.cursor import MalformedError
from aerorig.wire.decryption import Decryption
from aerorig.wire.names import Content
from aerorig.wire.readings import Datagram
from aerorig.wire.reassembly import Assembler, Fragment, Heading, WholeMessage, fragments_of
from aerorig.wire.records import Plaintext, Record
from aerorig.wire.transcript import expected_finished

Bodies = Mapping[Heading, bytes]
"""New bodies for some of a session's messages."""


class Editor:
    def __init__(self, datagrams: Sequence[Datagram], keylog: Iterable[str]) -> None:
        self._datagrams = datagrams
        self._decryption = decryption = Decryption(datagrams, keylog)
        self._opened = [
            [(record, decryption.open(each.sender, record)) for record in decryption.split(each)[0]]
            for each in datagrams
        ]
        self._assembler = Assembler()
        for index, records in enumerate(self._opened):
            for _, plain in records:
                for fragment in self._fragments(index, plain):
                    self._assembler.add(fragment, index)
        self.messages = self._assembler.whole_messages()
        self.hello = self._decryption.hello

    def headings(self, index: int) -> set[Heading]:
        """Name the messages of which a datagram holds a part."""
        opened = self._opened[index]
        return {each.heading for _, plain in opened for each in self._fragments(index, plain)}

    def record_span(self, index: int, kinds: tuple[int, int | None]) -> range | None:
        """Find a datagram's first record of a content type and, if given, a message type."""
        content, message_type = kinds
        start = 0
        for record, plain in self._opened[index]:
            end = start + len(record.header) + len(record.body)
            types = [each.heading.type for each in self._fragments(index, plain)]
            if plain and plain.content == content and message_type in (None, *types):
                return range(start, end)
            start = end
        return None

    def matching_finished(self, message: WholeMessage, body: bytes) -> Bodies:
        """Give the Finished that a message's sender would have sent after `body` in its place."""
        if (secrets := self._decryption.secrets) is None:
            return {}
        messages = [
            replace(each, body=body) if each is message else each
            for each in self.messages
            if not each.heading.handshake
        ]
        return {
            finished.heading: expected
            for finished, expected in expected_finished(messages, secrets, self._decryption.is_13)
            if expected and finished.heading.sender == message.heading.sender
        }

    def rewrite(self, index: int, bodies: Bodies) -> bytes:
        """Give a datagram with its share of the new bodies, each record sealed again."""
        datagram, payload, used = self._datagrams[index], b"", 0
        for record, plain in self._opened[index]:
            used += len(record.header) + len(record.body)
            fragments = self._fragments(index, plain)
            if plain and any(each.heading in bodies for each in fragments):
                data = b"".join(_pack(_with_body(each, bodies)) for each in fragments)
                payload += self._decryption.seal(datagram.sender, record, replace(plain, data=data))
            else:
                payload += _as_sent(record)
        return payload + datagram.payload[used:]

    def _fragments(self, index: int, plain: Plaintext | None) -> list[Fragment]:
        with suppress(MalformedError):
            if plain and plain.content == Content.HANDSHAKE:
                return fragments_of(
                    self._datagrams[index].sender, plain, is_13=self._decryption.is_13
                )
        return []


def _as_sent(record: Record) -> bytes:
    return record.header + record.body


def _with_body(fragment: Fragment, bodies: Bodies) -> Fragment:
    """A body of another length goes whole in place of each fragment."""
    heading, body = fragment.heading, bodies.get(fragment.heading)
    if body is None:
        return fragment
    if len(body) != heading.length:
        return Fragment(heading._replace(length=len(body)), 0, body)
    return Fragment(heading, fragment.offset, body[fragment.offset :][: len(fragment.data)])


def _pack(fragment: Fragment) -> bytes:
    heading = fragment.heading
    fields = (heading.type, heading.length, heading.sequence, fragment.offset, len(fragment.data))
    sizes = (1, 3, 2, 3, 3)
    return b"".join(map(int.to_bytes, fields, sizes)) + fragment.data
