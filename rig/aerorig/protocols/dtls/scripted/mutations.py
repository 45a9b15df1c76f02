"""Draws scripts at random. They name fields and not bytes, so they replay against new randoms."""

from random import Random
from typing import Any, get_args

from aerorig.protocols.dtls.scripted import messages
from aerorig.protocols.dtls.scripted.departures import (
    DATA,
    MESSAGES,
    RAW,
    Change,
    Departure,
    Fragment,
    Insert,
    Omit,
    Pack,
    Packing,
    Pattern,
    RecordForm,
    Repeat,
    Seal,
)
from aerorig.protocols.dtls.scripted.fields import Field
from aerorig.protocols.dtls.scripted.peer import Peer

_PLAIN_EDITS = ("empty", "zeros", "shortened", "lengthened", "halved")
_FIELD_EDITS = ("removed", "doubled", "overstated", "understated")
_EDGES = ("00", "01", "7f", "80", "ff", "0000", "ffff", "7fff", "8000", "ffffff", "000001")
_FILLER_SIZES = (1, 2, 32, 255, 256, 1000, 5000)
_HEADER_BYTES = 13
"""Lengths and offsets lie this near the start of a record, or of a fragment."""
_DEPARTURES = (1, 1, 1, 2, 2, 3)


class Mutator:
    def __init__(self, control: Peer, seed: int) -> None:
        """`control` has completed a handshake, which shows the messages that there are."""
        self._random = Random(seed)
        self._due = [name for name in control.writer.built if name != DATA]
        self._trees = {name: messages.build(name, control.state) for name in MESSAGES}
        self._trees |= control.writer.built

    def draw(self) -> tuple[Departure, ...]:
        ways = (self._change, self._seal, self._add, self._fragment, self._disorder)
        chosen = self._random.choices(ways, (8, 5, 4, 2, 1), k=self._random.choice(_DEPARTURES))
        return tuple(departure for way in chosen for departure in way())

    def _change(self, name: str | None = None) -> list[Departure]:
        """Within a message, so also under its encryption, its signature and the Finished."""
        name = name or self._random.choice(self._due)
        tree = self._trees[name]
        path = self._random.choice(tree.paths()).removeprefix("body/")
        field = tree.find(path) or Field(path, b"")
        if self._random.random() < 0.25:
            return [Change(name, path, self._random.choice(_FIELD_EDITS))]
        return [Change(name, path, self._edit(len(field.content)))]

    def _seal(self) -> list[Departure]:
        return [Seal(self._random.choice(self._due), self._form())]

    def _add(self) -> list[Departure]:
        random = self._random
        name = random.choice((*MESSAGES, DATA, DATA, "ACK", "Alert", "KeyUpdate"))
        before = random.choice((*self._due, None, None))
        if name == RAW:
            return [Insert(name, before, random.randbytes(random.randint(1, 40)).hex())]
        if random.random() < 0.5:
            return [Insert(name, before, form=self._form())]
        return [Insert(name, before), *([] if name in self._due else self._change(name))]

    def _fragment(self) -> list[Departure]:
        name = self._random.choice([e for e in self._due if e in messages.HANDSHAKE_TYPES])
        size = max(1, len(self._trees[name].content) // self._random.choice((2, 3, 5, 20)))
        return [Fragment(name, self._random.choice(get_args(Pattern)), size)]

    def _disorder(self) -> list[Departure]:
        name, packing = self._random.choice(self._due), self._random.choice(get_args(Packing))
        return [self._random.choice((Omit(name), Repeat(name), Pack(packing)))]

    def _form(self) -> RecordForm:
        random = self._random
        settings: dict[str, Any] = {
            "plaintext": self._edit(random.choice((_HEADER_BYTES, 100))),
            "record": self._edit(random.choice((_HEADER_BYTES, 100))),
            "ciphertext": self._edit(32),
            "epoch": random.choice((0, 1, 2, 3, 4, 0xFFFF)),
            "content_type": random.choice((0, 20, 21, 22, 23, 24, 25, 26, 255)),
            "ahead": random.choice((-1, 64, 2**15, 2**16, 2**47)),
            "connection_id": self._edit(4),
            "padding": random.choice(_FILLER_SIZES),
        }
        [key] = random.choices(list(settings), (8, 5, 1, 1, 1, 1, 1, 1))
        return RecordForm(**{key: settings[key]})

    def _edit(self, size: int) -> str:
        random = self._random
        place = random.randrange(max(size, 1))
        value = random.choice((*_EDGES, random.randbytes(random.randint(1, 4)).hex()))
        filler = f"{random.choice(('00', '41', 'ff'))}*{random.choice(_FILLER_SIZES)}"
        edits = (
            f"overwritten with {value} at {place}",
            f"flipped at {place}",
            f"cut to {place}",
            f"followed by {filler}",
            f"set to {random.choice((value, filler))}",
            random.choice(_PLAIN_EDITS),
        )
        return random.choices(edits, (6, 2, 2, 2, 1, 2))[0]
