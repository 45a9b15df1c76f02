"""A message as a tree of named fields, so that a script can change one and leave the rest sound."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass


@dataclass(eq=False)
class Field:
    name: str
    value: "bytes | list[Field] | Callable[[], bytes]"
    """A function is called when its bytes are first needed: a signature covers the changes."""
    length_bytes: int = 0
    """The size of the length that goes before it."""
    length_error: int = 0
    copies: int = 1

    def __post_init__(self) -> None:
        self._parts = self.value if isinstance(self.value, list) else []

    @property
    def content(self) -> bytes:
        if callable(self.value):
            self.value = self.value()
        if isinstance(self.value, bytes):
            return self.value
        return b"".join(part.encoded for part in self.value)

    @property
    def encoded(self) -> bytes:
        content = self.content
        length: int = (len(content) + self.length_error) % 256**self.length_bytes
        return (length.to_bytes(self.length_bytes) + content) * self.copies

    def find(self, path: str) -> "Field | None":
        """Give the first field of this name. In `key_share/group`, each lies within the last."""
        name, _, rest = path.partition("/")
        found = next((each for each in self.walk() if each.name == name), None)
        return found.find(rest) if found and rest else found

    def read(self, name: str) -> bytes | None:
        """Give what a field holds, unless it was removed. A change around it doesn't hide it."""
        if not self.copies:
            return None
        if self.name == name:
            return self.content
        return next((found for part in self._parts if (found := part.read(name)) is not None), None)

    def walk(self) -> "Iterator[Field]":
        yield self
        for part in self.value if isinstance(self.value, list) else ():
            yield from part.walk()

    def paths(self) -> list[str]:
        """Give a path to each field in it, with its own name first."""
        parts = self.value if isinstance(self.value, list) else []
        return [self.name, *(f"{self.name}/{path}" for part in parts for path in part.paths())]


def number(name: str, value: int, size: int = 2) -> Field:
    return Field(name, value.to_bytes(size))


def codes(name: str, values: Iterable[int], length_bytes: int = 2) -> Field:
    return Field(name, b"".join(each.to_bytes(2) for each in values), length_bytes)


def body(*parts: Field) -> Field:
    return Field("body", list(parts))
