"""Keywords that hold the latest handshake's figures to limits."""

from aerorig.errors import UsageError
from aerorig.evidence.events import SIDES
from aerorig.evidence.plan import Party
from aerorig.experiments import published
from aerorig.experiments.result import HandshakeResult
from aerorig.keywords import skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.settings import unknown

_UNITS = {"s": "s", "bytes": "bytes", "datagram": "bytes", "db": "dB"}
_NUMERIC = [
    name
    for name, field in HandshakeResult.model_fields.items()
    if field.annotation in (int, float, int | None, float | None)
]
_SIGNS_OF_TROUBLE = (
    *("retransmitted_bytes", "timer_expiries", "early_timer_expiries"),
    *("datagrams_lost", "frames_lost", "frames_resent", "injected_bytes"),
)
"""A least value of these shows that something happened, however the handshake ended."""
_SETTINGS = (
    *("version", "seed", "snr_db", "implementation_loss_db", "load", "loss", "tx_lead_s"),
    *("client_timer_s", "server_timer_s"),
)
VOID_AFTER_A_FAILURE = [name for name in _NUMERIC if name not in _SETTINGS]


class MeasurementKeywords(Keywords):
    @rig_keyword
    def measurement_should_be_at_most(self, name: str, limit: int | float) -> None:
        """A numeric field of the result is at most ``limit``.

        One without a value fails, and so does any of a handshake that failed.

        | `Measurement Should Be At Most` | link_s           | 16   |
        | `Measurement Should Be At Most` | largest_datagram | 1200 |
        """
        value, unit = self._measurement(name)
        holds = value is not None and value <= limit
        self.context.check(name, value, "at most", limit, holds, unit, of=_parties(name))

    @rig_keyword
    def measurement_should_be_at_least(self, name: str, limit: int | float) -> None:
        """A numeric field of the result is at least ``limit``.

        One without a value fails. Of a handshake that failed, only the counts of what was lost,
        resent or timed out can be used, to show that it happened.
        """
        value, unit = self._measurement(name, after_a_failure=name in _SIGNS_OF_TROUBLE)
        holds = value is not None and value >= limit
        self.context.check(name, value, "at least", limit, holds, unit, of=_parties(name))

    @rig_keyword
    def DTLS_should_not_have_resent(self) -> None:
        """No handshake byte is on the wire twice."""
        self.measurement_should_be_at_most("retransmitted_bytes", 0)

    @rig_keyword
    def DTLS_should_have_resent(self) -> None:
        """Part of the handshake is on the wire more than once."""
        self.measurement_should_be_at_least("retransmitted_bytes", 1)

    @rig_keyword
    def link_should_have_recovered_lost_frames(self) -> None:
        """The channel lost frames during the handshake, and the link layer sent some again."""
        self.measurement_should_be_at_least("frames_lost", 1)
        self.measurement_should_be_at_least("frames_resent", 1)

    @rig_keyword
    def datagrams_should_have_been_dropped(self) -> None:
        """Every datagram named in `Drop Datagrams` was sent, and so was lost."""
        asked, dropped = sorted(self.context.session.setup.drop), self.context.result.dropped
        if not asked:
            raise UsageError("no datagram was to be dropped; use `Drop Datagrams` first")
        self.context.outcome.excused_drops |= self.context.run.recorder.on_a_seeded_fault
        holds = dropped == asked
        self.context.check("The list of drops", dropped, "equal to", asked, holds, of="rig")

    @rig_keyword
    def total_bytes_should_be_near_the_thesis(self, percent: float) -> None:
        """The handshake's size is within ``percent`` of the same algorithms' in Hamel 2023.

        Fails for a configuration that has no figure there.
        """
        profile, (total, _) = self.context.session.setup.profile, self._measurement("total_bytes")
        assert total is not None
        catalogue = self.context.bench.workshop.catalogue
        row = published.thesis_handshake(catalogue, profile.kex, profile.cert)
        if not (row and row["total_bytes"]):
            raise UsageError(f"{profile.kex} with {profile.cert} did not complete in Hamel 2023")
        printed = int(row["total_bytes"])
        margin = printed * percent / 100 - abs(total - printed)
        relation = f"within {percent:g} % of"
        self.context.check(
            "total_bytes", total, relation, printed, margin >= 0, "bytes", round(margin, 1)
        )

    def _measurement(
        self, name: str, *, after_a_failure: bool = False
    ) -> tuple[float | None, str | None]:
        if name not in _NUMERIC:
            raise UsageError(unknown("measurement", name, _NUMERIC))
        result, unit = self.context.result, _UNITS.get(name.rpartition("_")[2])
        if not (result.ok or after_a_failure):
            failure = f"a failure ({result.error})"
            self.context.check(
                f"The handshake behind {name}", failure, "equal to", "a success", False
            )
        skips.unless_measured(self.context, name)
        return getattr(result, name), f"{unit} (emulated)" if result.is_emulated(name) else unit


def _parties(measurement: str) -> list[Party]:
    if side := next((side for side in SIDES if measurement.startswith(side)), None):
        return [side]
    of_the_link = measurement.startswith(("frames", "bursts", "setup"))
    return ["link"] if of_the_link else [*SIDES, "link"] if measurement.endswith("_s") else [*SIDES]
