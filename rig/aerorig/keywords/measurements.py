"""Keywords that hold the latest handshake's figures to limits."""

from aerorig.analysis.checks import SIGNS_OF_TROUBLE
from aerorig.core.errors import UsageError
from aerorig.evidence import published
from aerorig.keywords import repeats
from aerorig.keywords.context import Keywords, rig_keyword


class MeasurementKeywords(Keywords):
    @rig_keyword
    def measurement_should_be_at_most(self, name: str, limit: int | float) -> None:
        """A numeric field of the result is at most ``limit``.

        One without a value fails, and so does any of a handshake that failed. After several
        handshakes in a row with the same settings, as in a ``FOR`` loop, all must meet the limit.

        | `Measurement Should Be At Most` | link_s           | 16   |
        | `Measurement Should Be At Most` | largest_datagram | 1200 |
        """
        self.context.checks.at_most(name, limit)
        repeats.hold_to(
            self.context, name, "at most", limit, self.context.checks.measurement(name)[1]
        )

    @rig_keyword
    def measurement_should_be_at_least(self, name: str, limit: int | float) -> None:
        """A numeric field of the result is at least ``limit``.

        One without a value fails. Of a handshake that failed, only the counts of what was lost,
        resent or timed out can be used, to show that it happened. Any other limit also holds for
        the like handshakes before, as in `Measurement Should Be At Most`.
        """
        self.context.checks.at_least(name, limit)
        if name not in SIGNS_OF_TROUBLE:
            unit = self.context.checks.measurement(name)[1]
            repeats.hold_to(self.context, name, "at least", limit, unit)

    @rig_keyword
    def DTLS_should_not_have_resent(self) -> None:
        """No handshake byte is on the wire twice."""
        self.context.session.dtls.require_dtls("this keyword")
        self.measurement_should_be_at_most("retransmitted_bytes", 0)

    @rig_keyword
    def DTLS_should_have_resent(self) -> None:
        """Part of the handshake is on the wire more than once."""
        self.context.session.dtls.require_dtls("this keyword")
        self.measurement_should_be_at_least("retransmitted_bytes", 1)

    @rig_keyword
    def TCP_should_not_have_resent(self) -> None:
        """No segment of the TLS handshake is on the wire twice, nor is a SYN."""
        self.measurement_should_be_at_most("tcp_resent_segments", 0)

    @rig_keyword
    def TCP_should_have_resent(self) -> None:
        """A segment of the TLS handshake, or a SYN, is on the wire more than once."""
        self.measurement_should_be_at_least("tcp_resent_segments", 1)

    @rig_keyword
    def round_trips_should_be(self, count: float) -> None:
        """The TLS handshake succeeded in so many, from its first SYN until both sides were done.

        | `Round Trips Should Be` | 2.5 |
        """
        self.context.checks.equal("round_trips", count, "The number of round trips")

    @rig_keyword
    def link_should_have_recovered_lost_frames(self) -> None:
        """The channel lost frames during the handshake, and the link layer sent some again."""
        self.measurement_should_be_at_least("frames_lost", 1)
        self.measurement_should_be_at_least("frames_resent", 1)

    @rig_keyword
    def datagrams_should_have_been_dropped(self) -> None:
        """Every datagram named in `Drop Datagrams` was sent, and so was lost."""
        asked = sorted(self.context.handshake.configuration.drop)
        if not asked:
            raise UsageError("no datagram was to be dropped; use `Drop Datagrams` first")
        self.context.outcome.excused_drops |= self.context.run.recorder.on_a_seeded_fault
        self.context.equal("The list of drops", self.context.result.dropped, asked, of="rig")

    @rig_keyword
    def total_bytes_should_be_near_the_thesis(self, percent: float) -> None:
        """The handshake's size is within ``percent`` of the same algorithms' in Hamel 2023.

        Fails for a configuration that has no figure there.
        """
        self.context.session.dtls.require_dtls("the thesis's size")
        profile = self.context.handshake.configuration.profile
        total, _ = self.context.checks.measurement("total_bytes")
        catalogue = self.context.bench.certificate_agent.catalogue
        row = published.thesis_handshake(catalogue, profile.kex, profile.cert)
        if not (row and row["total_bytes"]):
            raise UsageError(f"{profile.kex} with {profile.cert} did not complete in Hamel 2023")
        printed = int(row["total_bytes"])
        margin = printed * percent / 100 - abs(total - printed)
        relation = f"within {percent:g} % of"
        self.context.check(
            "total_bytes", total, relation, printed, margin >= 0, "bytes", round(margin, 1)
        )
