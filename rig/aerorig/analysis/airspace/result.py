"""The result of an airspace. docs/reference/fields.md explains each field."""

import math
from typing import Any

from pydantic import BaseModel


class TransactionFigures(BaseModel):
    transactions: int
    unfinished: int
    median_s: float | None
    p95_s: float | None
    p99_s: float | None


class BudgetFigures(TransactionFigures):
    title: str
    nominal_s: float
    expiry_s: float
    expiry_share: float
    late: int
    """Over the nominal time, which 5 % may be."""
    missed: int
    """Over the expiry time. These are late too."""

    @property
    def is_exceeded(self) -> bool:
        """In this run. One run can't show that a budget is met."""
        allowed_missed = round((1 - self.expiry_share) * self.transactions, 9)
        return 20 * self.late > self.transactions or self.missed > allowed_missed


class ChannelFigures(BaseModel):
    use: float
    offered_load: float
    bursts: int
    resent_frames: int
    receptions: int
    receptions_lost: int
    collisions: int
    captures: int


class AirspaceResult(BaseModel):
    """What one airspace gave: the fields that `aerorig airspace --json` prints."""

    scenario: str
    seed: int
    aircraft: int
    duration_s: float
    traffic: str
    links: list[str]
    equipment: str
    conditions: str
    overrides: dict[str, str]
    best_case: list[str]
    profile: str
    dtls: str | None
    kex: str | None
    cert: str | None
    mutual: bool | None
    reconnect: str | None
    own_stack: str | None
    mode: str
    clock: str
    client_runs_on: str
    server_runs_on: str
    warnings: list[str]

    flights: int
    flights_without_link: int
    first_link_p95_s: float | None
    channel_use: float
    channels: dict[str, ChannelFigures]
    handoffs: int
    moves: int
    link_failures: int

    handshakes: int
    handshakes_resumed: int
    handshakes_failed: int
    handshake_median_s: float | None
    handshake_p95_s: float | None
    first_error: str | None
    key_updates: int
    recovery_s: float | None

    transactions: int
    transactions_late: int
    transactions_missed: int
    transactions_unfinished: int
    transaction_median_s: float | None
    transaction_p95_s: float | None
    transaction_p99_s: float | None
    budgets: dict[str, BudgetFigures]
    kinds: dict[str, TransactionFigures]

    @property
    def as_json(self) -> dict[str, Any]:
        return dict(without_infinity(self.model_dump()))


def without_infinity(value: Any) -> Any:
    """JSON has no infinity, so a time that never ended is the word."""
    if isinstance(value, dict):
        return {key: without_infinity(each) for key, each in value.items()}
    return "inf" if value == math.inf else value
