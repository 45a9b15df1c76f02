"""The result of a handshake. docs/results.md explains each field."""

from pydantic import BaseModel


class HandshakeResult(BaseModel):
    version: int = 1
    ok: bool
    error: str | None
    warnings: list[str]
    seed: int

    mode: str
    notice: str | None
    clock: str
    bench: str
    client_runs_on: str
    server_runs_on: str
    client_program: str
    server_program: str

    link: str
    rate: int | str
    channel: str | None = None
    snr_db: float | None = None
    load: float | None = None
    loss: float
    headers: str
    tx_lead_s: float

    profile: str
    mutual: bool
    timer: str
    client_timer_s: float | None
    server_timer_s: float | None

    dtls: str | None
    cipher_suite: str | None
    kex: str | None
    cert: str | None
    client_cert: str | None
    dtls_library: str
    kex_library: str
    cert_library: str
    alerts: list[str]

    client_bytes: int
    server_bytes: int
    total_bytes: int
    datagrams: int
    largest_datagram: int
    retransmitted_bytes: int | None
    timer_expiries: int
    early_timer_expiries: int
    datagrams_lost: int
    dropped: list[int]
    drops_not_reached: list[int]
    transcript_sha256: str

    header_bytes: int
    bursts: int
    frames: int
    frames_lost: int
    frames_resent: int
    air_s: float

    setup_s: float | None
    link_s: float | None
    sending_s: float | None = None
    resending_s: float | None = None
    waiting_s: float | None = None
    client_cpu_s: float
    server_cpu_s: float
    total_s: float | None
    client_peak_heap_bytes: int | None
    server_peak_heap_bytes: int | None
    client_peak_stack_bytes: int | None
    server_peak_stack_bytes: int | None
