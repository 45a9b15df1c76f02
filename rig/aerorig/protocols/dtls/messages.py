"""How a message gets into a session and is seen to come out, whatever runs on each side."""

import random
from collections.abc import Callable

from aerorig.core.ids import SIDES, Side, other
from aerorig.protocols.dtls.endpoints.base import Endpoint


class Messages:
    def __init__(self, endpoints: dict[Side, Endpoint], seed: int) -> None:
        self.senders = [side for side in SIDES if endpoints[side].abilities.sends]
        """The sides that can be told to send. One that only echoes can't."""
        self._endpoints = endpoints
        self._binary = all(each.abilities.binary for each in endpoints.values())
        self._has_lines = any(not endpoints[side].abilities.binary for side in self.senders)
        self._random = random.Random(seed)

    def make(self, size: int) -> bytes:
        """Give random bytes, or where a side needs text a random line."""
        data = self._random.randbytes(size)
        return data if self._binary or size <= 1 else data.hex()[: size - 1].encode() + b"\n"

    def framed(self, message: bytes) -> bytes:
        return message.removesuffix(b"\n") + b"\n" if self._has_lines and message else message

    def send(self, side: Side, message: bytes) -> Callable[[], bool]:
        """Send it, and give a test of whether it has arrived, or come back from an echo."""
        witness = other(side) if other(side) in self.senders else side
        for each in {other(side), witness}:
            self._endpoints[each].expect(message)
        inbox = self._endpoints[witness].received
        before = len(inbox)
        self._endpoints[side].send(message)
        if self._binary:
            return lambda: inbox[before:] == [message]
        return lambda: message in b"".join(inbox[before:])
