"""The result of a handshake. docs/reference/fields.md explains each field."""

from typing import Any, Literal, Self

from pydantic import BaseModel

from aerorig.core.ids import SIDES
from aerorig.events import HandshakeKind

_WITH_CPU = {"total_s", "wait_s"}
_NO_CPU_TIME = {
    *("late_s", "setup_s", "air_s", "tx_lead_s", "client_timer_s", "server_timer_s"),
    *("tcp_connect_s", "timing_error_s"),
}


class HandshakeResult(BaseModel):
    """What one handshake gave: the fields that `aerorig handshake --json` prints."""

    version: int = 1
    ok: bool
    error: str | None
    warnings: list[str]
    not_measured: dict[str, str] = {}
    """The fields that a user's own stack, or TLS, leaves null, each with the reason."""
    seed: int

    mode: str
    notice: str | None
    test_frequency_hz: float | None = None
    clock: str
    clock_reason: str | None = None
    late_s: float | None = None
    bench: str
    client_runs_on: str
    server_runs_on: str
    emulated_times: list[str] = []
    """The fields that hold an emulator's CPU time."""
    client_program: str
    server_program: str
    client_sha256: str | None = None
    server_sha256: str | None = None
    client_known_answers: list[str] = []
    server_known_answers: list[str] = []

    link: str
    equipment: str
    conditions: str
    overrides: dict[str, Any]
    """The settings that were given another value than those two presets have."""
    rate: int | str
    channel: str | None = None
    snr_db: float | None = None
    implementation_loss_db: float | None = None
    load: float | None = None
    loss: float
    headers: str
    tx_lead_s: float

    profile: str
    profile_settings: dict[str, Any] = {}
    mutual: bool
    timer: str
    client_timer_s: float | None
    server_timer_s: float | None

    ip_mtu: int | None = None
    initial_window: int | None = None
    congestion_control: str | None = None
    kernel: str | None = None

    protocol: Literal["dtls", "tls"] = "dtls"
    dtls: str | None
    tls: str | None = None
    cipher_suite: str | None
    kex: str | None
    cert: str | None
    client_cert: str | None
    dtls_library: str | None = None
    kex_library: str | None = None
    cert_library: str | None = None
    alerts: list[str] | None

    stage: Literal["first contact", "reconnection"] = "first contact"
    handshake: HandshakeKind | None = None
    shortcuts: list[str] = []
    forward_secrecy: bool | None = None
    server_authentication: str | None = None
    client_authentication: str | None = None
    security_tier: str | None = None
    security_level: int | None = None
    security_weakness: list[str] = []
    first_contact_link: str | None = None
    first_contact_s: float | None = None
    first_contact_bytes: int | None = None

    client_bytes: int | None
    server_bytes: int | None
    total_bytes: int | None
    datagrams: int | None
    largest_datagram: int | None
    retransmitted_bytes: int | None
    tcp_resent_segments: int | None = None
    round_trips: float | None = None
    partial_acks: int | None = None
    message_overhead_bytes: int | None = None
    timer_expiries: int | None
    early_timer_expiries: int | None
    datagrams_lost: int | None
    dropped: list[int]
    drops_not_reached: list[int]
    faults: list[str] = []
    faults_not_shown: list[str] = []
    injected_bytes: int = 0
    known_defect: str | None = None
    transcript_sha256: str | None

    header_bytes: int | None
    bursts: int | None
    frames: int | None
    frames_lost: int | None
    frames_resent: int | None
    air_s: float | None

    setup_s: float | None
    link_s: float | None
    tcp_connect_s: float | None = None
    client_done_s: float | None = None
    timing_error_s: float | None = None
    earliest_message_s: float | None = None
    sending_s: float | None = None
    resending_s: float | None = None
    waiting_s: float | None = None
    client_cpu_s: float | None
    server_cpu_s: float | None
    client_cycles: int | None = None
    server_cycles: int | None = None
    total_s: float | None
    wait_s: float | None = None
    client_peak_heap_bytes: int | None
    server_peak_heap_bytes: int | None
    client_peak_stack_bytes: int | None
    server_peak_stack_bytes: int | None
    client_peak_program_heap_bytes: int | None = None
    server_peak_program_heap_bytes: int | None = None

    @property
    def negotiated(self) -> str | None:
        """The protocol and its version, such as "TLS 1.3"."""
        version = self.dtls or self.tls
        return version and f"{self.protocol.upper()} {version}"

    @property
    def shown(self) -> Self:
        """A failed handshake has no sizes or times here, so that it can meet no limit."""
        return self.model_copy(update=dict.fromkeys(() if self.ok else VOID_AFTER_A_FAILURE))

    def is_emulated(self, field: str) -> bool:
        """Say whether an emulator's CPU time is in this field."""
        emulated = {side for side in SIDES if getattr(self, f"{side}_runs_on") == "emulated"}
        if field.endswith(("_cpu_s", "_cycles")):
            return field.partition("_")[0] in emulated
        on_clock = self.clock.endswith(("wall", "+cpu")) and field.endswith("_s")
        return bool(emulated) and (field in _WITH_CPU or (on_clock and field not in _NO_CPU_TIME))


NUMERIC_FIELDS = [
    name
    for name, field in HandshakeResult.model_fields.items()
    if field.annotation in (int, float, int | None, float | None)
]
_SETTINGS = (
    *("version", "seed", "snr_db", "implementation_loss_db", "load", "loss", "tx_lead_s"),
    *("client_timer_s", "server_timer_s", "late_s", "ip_mtu", "initial_window"),
)
VOID_AFTER_A_FAILURE = [name for name in NUMERIC_FIELDS if name not in _SETTINGS]
