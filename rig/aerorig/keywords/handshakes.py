"""Keywords that run a handshake and check how it ended."""

from functools import partial
from typing import Any

from robot.api import logger
from robot.utils import DotDict

from aerorig.errors import UsageError
from aerorig.evidence.events import SIDES, FaultPlanned, HandshakeStarted, Measured, Side
from aerorig.experiments import doubts
from aerorig.experiments.handshake import measure_handshake
from aerorig.experiments.session import Session
from aerorig.experiments.setup import Setup
from aerorig.keywords import loose_ends, skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.measurements import VOID_AFTER_A_FAILURE
from aerorig.keywords.scope import Outcome
from aerorig.report.timeline import timeline
from aerorig.settings import unknown
from aerorig.wire.names import ALERT_NAMES


class HandshakeKeywords(Keywords):
    @rig_keyword
    def attempt_handshake(self) -> dict[str, Any]:
        """Sets the link up, runs the handshake and, if that completes, sends a message each way.

        Passes whether or not the handshake does. Returns the fields that
        ``aerorig handshake --json`` prints, as in ``${result.link_s}``. Those of a failed
        handshake have no sizes or times, so that it can meet no limit.
        """
        context, scope = self.context, self.context.scope
        loose_ends.leave_handshake(context)
        scope.latest, link = None, context.link
        skips.unless_configurable(context)
        skips.unless_the_bench_has(context, link.name)
        context.run.use_link(link)
        if first_link := scope.profile.first_contact_link:
            context.run.use_link(context.bench.file.link.choose(first_link, {}))
        seeded = not context.run.for_credit
        seed = context.next_seed()
        setup = Setup(
            link, scope.profile, seed, scope.drop, seeded_keys=seeded, faults=scope.faults
        )
        session = Session(context.bench, context.run.log, setup)
        algorithms, scope.untried = session.plan.algorithms, []
        skips.unless_the_bench_has(
            context, session.plan.profile.dtls, *(a.name for a in algorithms)
        )
        context.run.use_algorithms(*algorithms)
        if bursts := context.run.bursts:
            session.before_reconnecting = partial(bursts.catch_up, session)
        return self._measure(session)

    @rig_keyword
    def attempt_reconnection(self) -> dict[str, Any]:
        """Does `Attempt Handshake` with the latest one's settings, certificates and channel.

        Both sides start afresh, and so does the link. No fault is injected again, but a fade or an
        outage that isn't over goes on.
        """
        session = self.context.session
        loose_ends.leave_handshake(self.context)
        self.context.scope.latest = None
        session.start_over(self.context.next_seed())
        return self._measure(session, inherited_faults=len(session.record.of(FaultPlanned)))

    def _measure(self, session: Session, inherited_faults: int = 0) -> dict[str, Any]:
        context, scope = self.context, self.context.scope
        try:
            result = measure_handshake(session)
        finally:
            loose_ends.note_crashes(context, session)
        outcome = Outcome(
            session.record.number,
            result,
            context.link,
            scope.profile,
            silence=None if result.ok else doubts.silence(session),
            link_failed=session.link.failure is not None or result.setup_s is None,
            excused_faults=inherited_faults,
        )
        scope.latest = session, outcome
        scope.outcomes.append(outcome)
        if session.first_contact:
            context.run.recorder.relies_on(session.first_contact.record)
        self.context.keep_bursts()
        logger.info(
            "\n".join(
                f"{entry.time_s:9.3f} s  {entry.who}: {entry.what}"
                + (f", {entry.size_bytes} bytes" if entry.size_bytes else "")
                for entry in timeline(session.record.events)
            )
        )
        logger.info(result.model_dump_json(indent=2))
        skips.unless_faults_found_their_datagrams(self.context)
        void = dict.fromkeys(() if result.ok else VOID_AFTER_A_FAILURE)
        fields: dict[str, Any] = DotDict(result.model_dump(mode="json") | void)
        return fields

    @rig_keyword
    def complete_handshake(self) -> dict[str, Any]:
        """Does `Attempt Handshake`, then `Handshake Should Have Succeeded`."""
        fields = self.attempt_handshake()
        self.handshake_should_have_succeeded()
        return fields

    @rig_keyword
    def handshake_should_have_succeeded(self) -> None:
        """Both sides finished with the algorithms asked for, and data then crossed both ways."""
        result = self.context.result
        outcome = "a success" if result.ok else f"a failure ({result.error})"
        self.context.check("The handshake", outcome, "equal to", "a success", result.ok, of=SIDES)

    @rig_keyword
    def handshake_should_have_failed(self, reason: str) -> None:
        """The handshake failed, and its error contains ``reason``."""
        error = self.context.result.error
        holds = error is not None and reason in error
        if error is not None and not holds:
            skips.unless_agent_failed_first(self.context)
        self.context.check("The handshake's error", error, "a text containing", reason, holds)
        self.context.outcome.cause = reason

    @rig_keyword
    def handshake_should_have_ended_within(self, seconds: float) -> None:
        """Its verdict came within this time on the link after its first hello.

        For one that failed, the test must also have `Handshake Should Have Failed`.
        """
        self.context.outcome.timed = not self.context.result.ok
        record = self.context.session.record
        start_s = next((each.time_s for each in record.of(HandshakeStarted)), 0.0)
        taken_s = round(record.of(Measured)[0].time_s - start_s, 6)
        self.context.check(
            "The time to its end", taken_s, "at most", seconds, taken_s <= seconds, "s"
        )

    @rig_keyword
    def negotiated_algorithms_should_be(
        self, *, dtls: str | None = None, kex: str | None = None, cert: str | None = None
    ) -> None:
        """The datagrams show this DTLS version, key exchange and server certificate."""
        result, find = self.context.result, self.context.bench.workshop.catalogue.find
        for name, field, wanted in (
            ("The DTLS version", "dtls", dtls),
            ("The key exchange", "kex", kex and find(kex, "kex").name),
            ("The server's certificate", "cert", cert and find(cert, "signature").name),
        ):
            if wanted:
                skips.unless_measured(self.context, field)
                seen = getattr(result, field)
                self.context.check(name, seen, "equal to", wanted, seen == wanted)

    @rig_keyword
    def client_should_have_been_authenticated(self, certificate: str) -> None:
        """The handshake succeeded, and the datagrams show a client certificate of this kind."""
        self.handshake_should_have_succeeded()
        wanted = self.context.bench.workshop.catalogue.find(certificate, "signature").name
        skips.unless_measured(self.context, "client_cert")
        seen = self.context.result.client_cert
        self.context.check("The client's certificate", seen, "equal to", wanted, seen == wanted)

    @rig_keyword
    def client_should_have_sent_alert(self, alert: str) -> None:
        """The datagrams hold this alert from the client, such as ``unknown_ca``."""
        self.alert_should_have_been_sent_by("client", alert)

    @rig_keyword
    def server_should_have_sent_alert(self, alert: str) -> None:
        """The datagrams hold this alert from the server, such as ``unknown_ca``."""
        self.alert_should_have_been_sent_by("server", alert)

    @rig_keyword
    def alert_should_have_been_sent_by(self, side: Side, alert: str) -> None:
        """The datagrams hold this alert from this side. ``alert`` may be several, with "or".

        | `Alert Should Have Been Sent By` | client | bad_certificate or certificate_expired |
        """
        for name in set(alert.split(" or ")).difference(ALERT_NAMES.values()):
            raise UsageError(unknown("alert", name, ALERT_NAMES.values()))
        skips.unless_measured(self.context, "alerts")
        alerts = [f"{each.sender}: {each.name}" for each in self.context.session.wire().alerts]
        holds = any(f"{side}: {each}" in alerts for each in alert.split(" or "))
        self.context.check(
            "The list of alerts", alerts, "one with", f"{side}: {alert}", holds, of=side
        )
