"""The agent's replies, as docs/design/agent.md defines them."""

from typing import Any, Literal

from pydantic import Base64Bytes, Field, RootModel

from aerorig.core.models import Model
from aerorig.events import Negotiated

PROTOCOL_VERSION = 1

AlgorithmKind = Literal["kex", "signature"]
EndpointState = Literal["handshaking", "established", "failed", "closed"]


class Hello(Model):
    agent: str
    openssl: str
    liboqs: str | None = None
    patches: dict[str, list[str]] = Field(default_factory=dict)
    arch: str
    portable: bool = Field(False, exclude=True)


class Algorithm(Model):
    name: str
    aliases: list[str]
    substitute_aliases: dict[str, str]
    kind: AlgorithmKind
    family: str
    level: int | None
    standing: str
    note: str | None
    post_quantum: bool
    hybrid: bool
    library: str
    code_point: int | None
    oid: str | None
    public_key_bytes: int | None
    output_bytes: int | None
    dtls: list[str]
    dtls_limit: str | None
    unavailable: str | None


class Absent(Model):
    name: str
    reason: str


class AlgorithmList(Model):
    algorithms: list[Algorithm]
    absent: list[Absent]


class Issued(Model):
    certificate: str
    key: str
    der_bytes: int


class RevocationList(Model):
    list: str


class ImportedCertificate(Model):
    certificate: str
    algorithm: str | None
    key_type: str
    subject: str | None


class Imported(Model):
    certificates: list[ImportedCertificate]
    key: str | None


class Identified(Model):
    algorithm: str | None


class Saved(RootModel[dict[str, Any]]):
    """Only the agent knows what it holds."""


class Step(Model):
    datagrams: list[Base64Bytes]
    received: list[Base64Bytes]
    deadline_us: int | None
    timer_expired: bool
    state: EndpointState
    error: str | None
    keylog: list[str]
    cpu_ns: int | None
    peak_heap_bytes: int | None = None
    peak_stack_bytes: int | None = None
    peak_program_heap_bytes: int | None = None
    negotiated: Negotiated | None
    # Only a kit target gives the rest.
    cycles: int | None = None
    clock_us: int | None = None
    peer_address: int = 0
    unsent_because: str | None = None


class Rehearsal(Model):
    flights: list[list[int]]


class Bound(Model):
    host: str
    port: int


class LiveStep(Step):
    at_us: int
    sent_message: bool
    datagrams_sent: int


class Report(Model):
    now_us: int
    datagrams_in: int
    bytes_in: int = 0
    bytes_out: int = 0
    steps: list[LiveStep]


class Timing(Model):
    operation: str
    iterations: int
    mean_us: float
    population_stdev_us: float
    mean_cpu_us: float | None = None
    population_stdev_cpu_us: float | None = None
    mean_cycles: float | None
    population_stdev_cycles: float | None = None


class Speed(Model):
    operations: list[Timing]
    library: str


class KnownAnswer(Model):
    name: str
    passed: bool
    source: str


class KnownAnswers(Model):
    passed: bool
    checks: list[KnownAnswer]


class Done(Model):
    """The reply that holds nothing."""
