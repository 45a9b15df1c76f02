"""How a message gets into a session and is seen to come out, whatever runs on each side."""

import random
from collections.abc import Callable

from aerorig.evidence.events import SIDES, Side, other
from aerorig.experiments.endpoints.base import Endpoint
from aerorig.experiments.endpoints.foreign import ForeignEndpoint


class Messages:
    def __init__(self, endpoints: dict[Side, Endpoint], seed: int) -> None:
        self._endpoints = endpoints
        self._foreign = {
            side: each for side, each in endpoints.items() if isinstance(each, ForeignEndpoint)
        }
        self._random = random.Random(seed)

    @property
    def senders(self) -> list[Side]:
        """The sides that can be told to send. One that only echoes can't."""
        return [side for side in SIDES if not self.echoes(side)]

    @property
    def overdue(self) -> bool:
        """Whether no stack can still be expected to act on what it was given."""
        return all(each.out_of_patience for each in self._foreign.values())

    def echoes(self, side: Side) -> bool:
        return side in self._foreign and self._foreign[side].stack.echoes

    def make(self, size: int) -> bytes:
        """Give random bytes, or for a user's own stack a random line of text."""
        data = self._random.randbytes(size)
        return data.hex()[: size - 1].encode() + b"\n" if self._foreign and size > 1 else data

    def framed(self, message: bytes) -> bytes:
        has_lines = any(not each.stack.echoes for each in self._foreign.values())
        return message.removesuffix(b"\n") + b"\n" if has_lines and message else message

    def send(self, side: Side, message: bytes) -> Callable[[], bool]:
        """Send it, and give a test of whether it has arrived, or come back from an echo."""
        witness = side if self.echoes(other(side)) else other(side)
        for each in {other(side), witness}.intersection(self._foreign):
            self._foreign[each].expect(message)
        inbox = self._endpoints[witness].received
        before = len(inbox)
        self._endpoints[side].send(message)
        if not self._foreign:
            return lambda: inbox[before:] == [message]
        # Another stack may split a message, or send words of its own beside it.
        return lambda: message in b"".join(inbox[before:])
