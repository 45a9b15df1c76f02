"""Follows one TCP connection through IP packets, and joins each side's stream."""

from dataclasses import dataclass

from dpkt import UnpackError, ip, ip6, tcp

from aerorig.wire.names import SENDERS, Sender

_SEQUENCE_SPAN = 1 << 32
_FLAG_NAMES = {tcp.TH_SYN: "SYN", tcp.TH_FIN: "FIN", tcp.TH_RST: "RST"}


@dataclass(frozen=True)
class Segment:
    sender: Sender
    start: int
    end: int
    """Of its payload in the sender's stream, whose first byte is 0."""
    flags: tuple[str, ...]
    """Those of SYN, FIN and RST that it has."""
    resent_bytes: int
    is_resend: bool
    """Whether a byte of it, its SYN or its FIN had been sent before."""

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def only_acknowledges(self) -> bool:
        return not (self.size or self.flags)


class Connection:
    """The first that the client opens. It takes packets as they were sent, lost ones included."""

    def __init__(self) -> None:
        self.streams = {sender: bytearray() for sender in SENDERS}
        self.flaw: str | None = None
        """Why the streams can't be trusted, if they can't."""
        self._ports: tuple[int, int] | None = None
        self._origins: dict[Sender, int] = {}
        self._flags_seen: set[tuple[Sender, str]] = set()

    def add(self, sender: Sender, packet: bytes) -> Segment | None:
        """Give None for a packet that is not of this connection."""
        if (header := _tcp_header(packet)) is None:
            return None
        ports = (header.sport, header.dport) if sender == "client" else (header.dport, header.sport)
        flags = tuple(name for bit, name in _FLAG_NAMES.items() if header.flags & bit)
        if self._ports is None and sender == "client" and "SYN" in flags:
            self._ports = ports
        if ports != self._ports:
            return None
        first = header.seq + ("SYN" in flags)
        if "SYN" in flags:
            self._origins.setdefault(sender, first)
        payload = b"" if "RST" in flags else bytes(header.data)
        if not payload:
            start = len(self.streams[sender])
        elif sender in self._origins:
            start = (first - self._origins[sender]) % _SEQUENCE_SPAN
        else:
            return None
        resent_bytes = self._join(sender, start, payload)
        once_only = {(sender, flag) for flag in flags if flag != "RST"}
        is_resend = resent_bytes > 0 or not self._flags_seen.isdisjoint(once_only)
        self._flags_seen |= once_only
        return Segment(sender, start, start + len(payload), flags, resent_bytes, is_resend)

    def _join(self, sender: Sender, start: int, payload: bytes) -> int:
        """Give how many of the bytes were in the stream already."""
        stream = self.streams[sender]
        if start > len(stream):
            self.flaw = self.flaw or f"the {sender}'s TCP stream has a gap at byte {len(stream)}"
            return 0
        old = stream[start : start + len(payload)]
        if not payload.startswith(old):
            self.flaw = self.flaw or f"a TCP resend of the {sender}'s differs from its first copy"
        stream += payload[len(old) :]
        return len(old)


class Receipt:
    """How much of a stream has arrived with no gap, which is what TCP hands to its reader."""

    def __init__(self) -> None:
        self.size = 0
        self._ahead: list[Segment] = []

    def add(self, segment: Segment) -> bool:
        """Say whether the reader has gained by it."""
        before = self.size
        self._ahead = sorted([*self._ahead, segment], key=lambda each: each.start)
        while self._ahead and self._ahead[0].start <= self.size:
            self.size = max(self.size, self._ahead.pop(0).end)
        return self.size > before


def _tcp_header(packet: bytes) -> tcp.TCP | None:
    try:
        carried = (ip.IP if packet[:1] < b"\x60" else ip6.IP6)(packet).data
    except (UnpackError, AttributeError):  # dpkt trips over some extension headers.
        return None
    return carried if isinstance(carried, tcp.TCP) else None
