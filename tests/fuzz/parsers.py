"""Harnesses for the rig's parsers. Each takes any bytes, and raises only if a promise is broken.

An input is a list of items with SEPARATOR between them. Checksums are added here, since a fuzzer
can't guess them.
"""

import tempfile
import zlib
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from aerorig.bench.links import Links
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.evidence.catalogue.file import read_catalogue
from aerorig.links.hfdl.checksum import seal
from aerorig.links.hfdl.lpdu import Lpdu
from aerorig.links.hfdl.mpdu import Downlink, Uplink, UplinkPart, decode_downlink, decode_uplink
from aerorig.links.hfdl.spdu import decode_squitter
from aerorig.links.vdl2.frames import (
    AIRCRAFT_TYPE,
    GROUND_TYPE,
    Frame,
    FrameKind,
    StationAddress,
    StationPair,
)
from aerorig.links.vdl2.layer import Vdl2Layer
from aerorig.protocols.dtls.profile import load_profile
from aerorig.targets.agent import Agent
from aerorig.targets.kit import frames as kit_frames
from aerorig.targets.kit.channel import Channel
from aerorig.targets.kit.declaration import read_declaration
from aerorig.targets.kit.lines import KitLog
from aerorig.targets.kit.steps import read_step
from aerorig.targets.local import LocalTransport
from aerorig.targets.serial.channel import ConsoleChannel
from aerorig.wire.session import Datagram, read_session
from aerorig.wire.tls.session import read_tls_session
from tests.links.hfdl import driving as hf
from tests.links.vdl2 import channel as vhf
from tests.wire import tls_traffic

SEPARATOR = b"\xfe\xed\xfa\xce"
KEY_LINE = 2
"""An item of `dtls_records` starts with 0 from the client, 1 from the server, or this."""

_AIRCRAFT = StationAddress(AIRCRAFT_TYPE, Vdl2Layer().aircraft_address)
_GROUND = StationAddress(GROUND_TYPE, Vdl2Layer().ground_address)
_ROUTE_TO = {GROUND: StationPair(_AIRCRAFT, _GROUND), AIRCRAFT: StationPair(_GROUND, _AIRCRAFT)}


def _items(data):
    return [(item[0], item[1:]) for item in data.split(SEPARATOR) if item]


def vdl2_frames(data):
    """Busy stations that hear any frames still come to rest."""
    link = vhf.start()
    for name in _ROUTE_TO:
        link.send(name, bytes(600))
    for how, body in _items(data)[:16]:
        name = GROUND if how & 1 else AIRCRAFT
        route = _ROUTE_TO[name]
        addresses = route.encode(Frame(FrameKind.UI, response=bool(how & 2)))[:8]
        octets = body if how & 4 else seal(addresses + body)
        if frame := route.decode(octets):
            assert route.encode(frame) == octets
        link.run_until(lambda: False, (how >> 3) / 50)
        link.give(name, "receive", [octets], link.now_s)
    assert link.run_until(lambda: hf.is_idle(link) or link.went_down(), 1e4)


def hfdl_pdus(data):
    link = hf.start()
    for name in _ROUTE_TO:
        link.send(name, bytes(600))
    for how, body in _items(data)[:8]:
        pdu = _pdu(how & 3, body)
        if decoded := decode_squitter(pdu):
            assert pdu.startswith(decoded.encode())
        if (decoded := decode_downlink(pdu)) and None not in decoded.lpdus:
            assert decode_downlink(decoded.encode()) == decoded
        decode_uplink(pdu)
        hf.wait(link, (how >> 2) * hf.SLOT_S)
        for name in _ROUTE_TO:
            link.give(name, "receive", [pdu], link.now_s - 2.4)
    assert link.run_until(lambda: hf.is_idle(link) or link.went_down(), 1e4)


def _pdu(kind, body):
    aircraft, slots, rate = body[:3].ljust(3, b"\0")
    lpdus = tuple(Lpdu(each[0], each[1:254]) for each in body[3:].split(b"||")[:15] if each)
    return (
        body,
        seal(body.ljust(64, b"\0")[:64]),
        Downlink(7, aircraft, slots, rate, lpdus).encode(),
        Uplink(7, (UplinkPart(aircraft, rate & 7, lpdus),)).encode(),
    )[kind]


def dtls_records(data):
    """Every byte is accounted for."""
    items = _items(data)
    keylog = [body.decode("latin-1") for how, body in items if how == KEY_LINE]
    datagrams = [
        Datagram("server" if how & 1 else "client", body) for how, body in items if how != KEY_LINE
    ]
    for datagram, each in zip(datagrams, read_session(datagrams, keylog).datagrams, strict=True):
        sizes = (each.handshake_bytes, each.application_bytes, each.alert_bytes, each.unknown_bytes)
        assert sum(sizes) == len(datagram.payload)
        assert (each.retransmitted_bytes or 0) <= each.handshake_bytes


def tls_records(data):
    """Every byte is accounted for. An item that starts above KEY_LINE is a whole IP packet."""
    items = [(how, "server" if how & 1 else "client", body) for how, body in _items(data)]
    keylog = [body.decode("latin-1") for how, _, body in items if how == KEY_LINE]
    sent = tls_traffic.packets((sender, body) for how, sender, body in items if how < KEY_LINE)
    sent += (Datagram(sender, body) for how, sender, body in items if how > KEY_LINE)
    wire = read_tls_session(sent, keylog)
    for segment, reading in zip(wire.tcp.segments, wire.datagrams, strict=True):
        assert wire.tcp.flaw or reading.size == (segment.size if segment else 0)


class Answers:
    def __init__(self, answer):
        self.exchange = lambda request, timeout_s: answer


def agent_replies(data):
    """Any reply is understood, or is a bench fault."""
    for ask in (
        lambda agent: agent.hello,
        lambda agent: agent.catalogue,
        lambda agent: agent.issue(),
        lambda agent: agent.step("client", 0),
        lambda agent: agent.poll("client"),
    ):
        with suppress(BenchError):
            ask(Agent("the target", Answers(data)))


class ScriptedConsole:
    """A port that gives these lines and is then unplugged. It is its own log."""

    silence_s = 60

    def __init__(self, lines):
        self._lines = iter(lines)
        self.log = self

    def lines(self, within_s, unlogged):
        for line in self._lines:
            unlogged(line)
            yield line
        raise BenchError("unplugged")

    def duration_s(self, size_bytes):
        return 0.0

    def write(self, data):
        assert len(data) < 10**7

    def note(self, text):
        pass


def checksummed(body):
    return b"%s %08x" % (body, zlib.crc32(body))


def rig_console(data):
    """Any frames make a reply, or a bench fault."""
    lines = [each for line in data.split(b"\n") for each in (line, checksummed(line))]
    with suppress(BenchError):
        ConsoleChannel(ScriptedConsole(lines)).exchange(bytes(1200), 60)


class _ScriptedKit:
    """A line that answers each request with the next item, as a frame or as it is."""

    def __init__(self, items):
        self._items, self._number = iter(items), 0

    def write(self, data):
        self._number = kit_frames.decode(data).number

    def lines(self, within_s):
        for kind, payload in self._items:
            try:
                line = kit_frames.Frame(kit_frames.Kind(bytes([kind])), self._number, payload)
                assert kit_frames.decode(line.encode()) == line
                yield line.encode()
            except ValueError:
                KitLog().heard(payload)
                yield payload
        raise BenchError("unplugged")

    def duration_s(self, size_bytes):
        return 0.0


@cache
def _catalogue():
    with closing(Agent("the agent", LocalTransport())) as agent:
        return agent.catalogue


def kit_answers(data):
    """Whatever a kit target sends is a declaration, a step, or a fault with a message."""
    counted = SimpleNamespace(cycles_per_s=1000, is_for_linux=False)
    with suppress(BenchError):
        answer = Channel(_ScriptedKit(_items(data)), 60).request(kit_frames.Kind.STEP)
        with suppress(BenchError):
            read_declaration(answer, _catalogue())
        read_step(answer, counted, _catalogue())


def users_files(data):
    """Any file is read, or refused with a message."""
    with tempfile.TemporaryDirectory() as folder:
        toml, csv = Path(folder, "a.toml"), Path(folder, "a.csv")
        toml.write_bytes(data)
        csv.write_bytes(data)
        for read in (
            lambda: load_profile(str(toml)),
            lambda: spread(*load_campaign(str(toml)), Links(), {}),
            lambda: read_catalogue(toml),
            lambda: read_catalogue(csv),
        ):
            with suppress(UsageError):
                read()


HARNESSES = {
    harness.__name__.replace("_", "-"): harness
    for harness in (
        vdl2_frames,
        hfdl_pdus,
        dtls_records,
        tls_records,
        agent_replies,
        rig_console,
        kit_answers,
        users_files,
    )
}
