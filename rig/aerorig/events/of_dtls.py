"""What a DTLS session logs besides its datagrams, so that its result follows from the log."""

from typing import Any, Literal

from pydantic import Field

from aerorig.core.ids import Side
from aerorig.core.models import Model
from aerorig.events.of_runs import RunEvent

HandshakeKind = Literal["full", "resumed", "psk", "none"]
PSK_IDENTITY = "aircraft.test"
"""The name under which the rig's pre-shared key goes on the wire."""


class Abilities(Model, frozen=True):
    """What an endpoint can be asked to do. The agent can do all of it."""

    reports: bool = True
    """It tells its state, its reasons, its timers and its costs."""
    obeys: bool = True
    """It takes settings, and can be told to update its keys."""
    restarts: bool = True
    sends: bool = True
    """It can be told to send a message. If not, it only echoes."""
    binary: bool = True
    """It takes any bytes as one message. If not, it needs text, and may split it or add to it."""
    on_kit: bool = False
    """It is a user's own stack, though it reports and obeys."""
    logs_keys: bool = True
    """Of one that reports: whether it also tells its secrets."""


class Told(Model):
    """Those of a kit target's settings that the wire shows it to have kept to, or not."""

    mtu: int
    cookie: bool
    ticket: bool
    certificates: int


class Expected(Model):
    """What the profile asks for, and so what the wire must show."""

    dtls: str
    kex: str | None
    certificates: dict[Side, str]
    certificates_stated: bool = False
    """Whether the settings or the bench name them, and they are not merely the defaults."""
    cipher_suite: str | None
    kind: HandshakeKind
    shortcuts: list[str]
    authenticated: tuple[Side, ...]
    psk: bool
    reuses_key: bool
    flaws: dict[Side, str]
    """The certificates that were made bad on purpose."""
    server_name: Literal["given", "assumed", "waived"]
    told: dict[Side, Told] = Field(default_factory=dict)


class HandshakePlanned(RunEvent):
    """Logged as the link's set-up begins."""

    event: Literal["handshake-planned"] = "handshake-planned"
    expected: Expected
    endpoints: dict[Side, Abilities]
    stated: dict[str, Any]
    """The fields of the result that are settings."""
    warnings: list[str]
    drop: list[int]
    first_contact: int | None
    """The number of the run that this one reconnects after."""
    leads_on: bool
    """Whether it is itself a first contact."""


class Negotiated(Model):
    dtls: str
    kex: str | None
    cipher_suite: str
    peer_verified: bool
    resumed: bool = False
    connection_id: bool = False
    early_data: bool = False
    scheme: int | None = None
    peer_scheme: int | None = None
    """The code points of its own signature and its peer's, where a kit target tells them."""


class EndpointStepped(RunEvent):
    """An agent's own report of one step."""

    event: Literal["endpoint-stepped"] = "endpoint-stepped"
    side: Side
    of_handshake: bool
    """False for a step that sent or received a message after the handshake."""
    cpu_ns: int | None
    cycles: int | None = None
    clock_us: int | None = None
    """The time that a kit target was given for this step."""
    peak_heap_bytes: int | None
    peak_stack_bytes: int | None
    peak_program_heap_bytes: int | None = None
    timer_runs: bool
    negotiated: Negotiated | None


class AlgorithmFacts(Model):
    name: str
    post_quantum: bool
    level: int | None
    weakness: str | None


class KeysShown(Model):
    """The rig's reading of a side's certificate or raw key."""

    sha256: str
    """Of what was read, which must be what is on the wire."""
    algorithm: str | None
    chain: list[AlgorithmFacts | None]
    """From that key to its root's, then the others that the peer trusts. None is unknown."""


class ProbesEnded(RunEvent):
    """The messages that prove a handshake are over."""

    event: Literal["probes-ended"] = "probes-ended"


class HandshakeEnded(RunEvent):
    event: Literal["handshake-ended"] = "handshake-ended"
    stop: str | None
    """Why the rig stopped waiting, if no endpoint failed."""
    handshake_datagrams: int
    """As the endpoints told them from messages. `drop` counts these."""
    group: int | None
    kex_name: str | None
    kex: AlgorithmFacts | None
    keys: dict[Side, KeysShown]
    late_s: float | None = None
    """In real time, the longest that the rig had been kept from its work."""
