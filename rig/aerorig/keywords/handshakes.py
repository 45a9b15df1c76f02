"""Keywords that run a handshake and check how it ended."""

from typing import Any

from robot.api import logger
from robot.utils import DotDict

from aerorig.analysis import doubts
from aerorig.analysis.checks import time_to_its_end_s
from aerorig.analysis.result import VOID_AFTER_A_FAILURE
from aerorig.core.ids import Side
from aerorig.events import FaultPlanned
from aerorig.keywords import loose_ends, repeats, skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.scope import Outcome
from aerorig.protocols.dtls.configuration import DEFAULT_TIMEOUT_S, Configuration
from aerorig.protocols.dtls.faults.refusals import check_faults
from aerorig.report.timeline import timeline
from aerorig.scenarios.handshake import Handshake


class HandshakeKeywords(Keywords):
    @rig_keyword
    def attempt_handshake(self) -> dict[str, Any]:
        """Sets the link up, runs the handshake and, if that completes, sends a message each way.

        Passes whether or not the handshake does. Returns the fields that
        ``aerorig handshake --json`` prints, as in ``${result.link_s}``. Those of a failed
        handshake have no sizes or times, so that it can meet no limit.
        """
        fields, context = self._attempt(DEFAULT_TIMEOUT_S), self.context
        scope = context.scope
        context.outcome.set_up = dict(context.link), dict(scope.profile), scope.drop, scope.faults
        return fields

    def _attempt(self, timeout_s: float) -> dict[str, Any]:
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
        profile = context.profile if context.run.dry else scope.profile
        configuration = Configuration(
            link, profile, seed, scope.drop, timeout_s, seeded_keys=seeded, faults=scope.faults
        )
        check_faults(configuration, context.file)
        handshake = Handshake(context.bench, context.run.log, configuration)
        plan, scope.untried = handshake.session.stage.plan, []
        skips.unless_the_bench_has(context, plan.profile.dtls, *(a.name for a in plan.algorithms))
        # Between two stacks of the user's, only the wire can say which certificates were used.
        on_trust = list(plan.certs.values()) if len(context.bench.file.own_stacks) > 1 else []
        context.run.use_algorithms(*(each for each in plan.algorithms if each not in on_trust))
        fields = self._measure(handshake)
        if on_trust and not handshake.session.dtls.hides_certificates:
            context.run.use_algorithms(*on_trust)
        return fields

    @rig_keyword
    def attempt_reconnection(self) -> dict[str, Any]:
        """Does `Attempt Handshake` with the latest one's settings, certificates and channel.

        Both sides start afresh, and so does the link. No fault is injected again, but a fade or an
        outage that isn't over goes on.
        """
        handshake = self.context.handshake
        loose_ends.leave_handshake(self.context)
        self.context.scope.latest = None
        handshake.start_over(self.context.next_seed())
        return self._measure(handshake, inherited_faults=len(handshake.record.of(FaultPlanned)))

    def _measure(self, handshake: Handshake, inherited_faults: int = 0) -> dict[str, Any]:
        context, scope = self.context, self.context.scope
        try:
            bursts = context.run.bursts
            result = handshake.measure(after_first_contact=bursts.catch_up if bursts else None)
        finally:
            loose_ends.note_crashes(context, handshake.session)
        session, at_fault = handshake.session, scope.profile.at_fault
        outcome = Outcome(
            scope.handshakes,
            result,
            scope.profile,
            silence=None if result.ok else doubts.silence(session.dtls),
            link_failed=session.path.link.failure is not None or result.setup_s is None,
            no_refusal=None if result.ok or at_fault else doubts.no_refusal(session.dtls),
            ended_s=time_to_its_end_s(session.dtls),
            excused_faults=inherited_faults,
        )
        scope.latest = handshake, outcome
        scope.outcomes.append(outcome)
        if session.dtls.first_contact:
            context.run.recorder.relies_on(session.dtls.first_contact.record)
        self.context.keep_bursts()
        logger.info(
            "\n".join(
                f"{entry.time_s:9.3f} s  {entry.who}: {entry.what}"
                + (f", {entry.size_bytes} bytes" if entry.size_bytes else "")
                for entry in timeline(session.record.events, session.dtls.earlier)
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
        self.context.checks.succeeded()

    @rig_keyword
    def handshake_should_have_failed(self, reason: str = "") -> None:
        """The handshake failed, and its error contains ``reason``, if that is given."""
        self.context.checks.failed(reason)
        self.context.outcome.cause = reason

    @rig_keyword
    def handshake_should_have_ended_within(self, seconds: float) -> None:
        """The handshake succeeded or failed within this time on the link after its first hello.

        For one that failed, the test must also have `Handshake Should Have Failed`.
        """
        self.context.outcome.timed = not self.context.result.ok
        self.context.checks.ended_within(seconds)
        repeats.hold_to(self.context, repeats.TIME_TO_ITS_END, "at most", seconds, "s")

    @rig_keyword
    def negotiated_algorithms_should_be(
        self,
        *,
        dtls: str | None = None,
        tls: str | None = None,
        kex: str | None = None,
        cert: str | None = None,
    ) -> None:
        """The datagrams show this DTLS or TLS version, key exchange and server certificate."""
        checks, find = self.context.checks, self.context.bench.certificate_agent.catalogue.find
        for name, field, wanted in (
            ("The DTLS version", "dtls", dtls),
            ("The TLS version", "tls", tls),
            ("The key exchange", "kex", kex and find(kex, "kex").name),
            ("The server's certificate", "cert", cert and find(cert, "signature").name),
        ):
            if wanted:
                checks.equal(field, wanted, name)

    @rig_keyword
    def no_broken_cipher_suite_should_have_been_offered(self) -> None:
        """No ClientHello offers a NULL, anonymous, export, RC4 or single-DES cipher suite."""
        self.context.checks.no_broken_suite_offered()

    @rig_keyword
    def client_should_have_been_authenticated(self, certificate: str | None = None) -> None:
        """The handshake succeeded, and the datagrams show a client certificate of this kind.

        By default that is the kind which the DTLS settings, or else the bench, give the client.
        """
        self.handshake_should_have_succeeded()
        context, profile = self.context, self.context.profile
        planned = context.session.dtls.planned.expected.certificates.get("client")
        name = certificate or planned or profile.client_cert or profile.cert
        wanted = context.bench.certificate_agent.catalogue.find(name, "signature").name
        context.checks.equal("client_cert", wanted, "The client's certificate")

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
        self.context.checks.alert_sent(side, *alert.split(" or "))
        self.context.outcome.no_refusal = None
