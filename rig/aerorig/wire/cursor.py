"""Reads TLS's integers and length-prefixed vectors."""


class MalformedError(ValueError):
    """The bytes end before the structure does. It never leaves this package."""


class Cursor:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.position = 0

    @property
    def remaining(self) -> int:
        return len(self._data) - self.position

    def is_at(self, data: bytes) -> bool:
        return self._data.startswith(data, self.position)

    def take(self, count: int) -> bytes:
        taken = self._data[self.position : self.position + count]
        if len(taken) < count:
            raise MalformedError
        self.position += count
        return taken

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def vector(self, length_size: int) -> bytes:
        return self.take(int.from_bytes(self.take(length_size)))
