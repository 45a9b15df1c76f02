"""What a test can require of the stack in a trial. Each failure says what the stack did."""

from aerorig.analysis.judge import Judge
from aerorig.analysis.trial import TrialResult, after_departure
from aerorig.events import PeerRead
from aerorig.events.records import SessionRecord

_OF_A_KEY_IN_USE = ("bad_record_mac", "decrypt_error")
_NO_ERRORS = ("close_notify", "user_canceled", "no_renegotiation")


class TrialChecks:
    def __init__(self, record: SessionRecord, result: TrialResult, judge: Judge) -> None:
        self._record, self._result, self._judge = record, result, judge

    def control_held(self) -> None:
        result = self._result
        deed = self._shortfall
        if not (deed or result.finished_verify):
            deed = "sent a Finished that doesn't verify"
        self._hold(
            deed, "carried data both ways", when="the peer keeps to the protocol, as the control"
        )

    def shown(self, hints: list[str]) -> None:
        missed = self._result.not_shown
        finding = f"Not shown: {'; '.join([*missed, *hints])}" if missed else None
        self._judge.rule_out("Whether each departure took place", finding, self._result.stack)

    def refused(self) -> None:
        self._hold(self._result.went_on, "refused")

    def aborted(self) -> None:
        """For a key that the stack must not use, where the peer can't follow one that does."""
        result = self._result
        deed = result.went_on
        if not deed and (used := [each for each in result.alerts if each in _OF_A_KEY_IN_USE]):
            deed = f"derived keys all the same, and only then sent {used[0]}"
        elif not deed and any("unreadable" in each.names for each in self._later_reads):
            deed = "derived keys all the same, and sent records under them"
        elif not deed and any("ClientHello" in e.names and not e.resent for e in self._later_reads):
            deed = "answered with another ClientHello"
        elif not deed and result.kept_waiting:
            deed = "went on waiting for the rest of the handshake"
        self._hold(deed, "aborted")

    def carried_on(self) -> None:
        self._hold(self._shortfall, "carried on")

    def carried_on_or_ended(self) -> None:
        deed = None if self._result.ended else self._shortfall
        self._hold(deed or self._lenient_alert, "carried on or ended the session")

    def survived(self) -> None:
        self._hold(self._lenient_alert, "survived")

    def took_data(self, least: int, most: int) -> None:
        counts, wanted = self._result.scripted_data, "accepted the data once"
        self._judge.some(
            "The number of the script's records of data", len(counts), self._result.stack
        )
        deed = None
        if max(counts) > most:
            deed = "accepted that data" + (f" {max(counts)} times" if most else "")
        elif min(counts) < least:
            deed = f"dropped {counts.count(0)} of {len(counts)} sound records"
        self._hold(deed, wanted if most else "dropped the data")

    def sent(self, message: str, times: int) -> None:
        """Count the records of its first fragment, so that a resend is a further time."""
        reads = [each for each in self._record.of(PeerRead) if message in each.names]
        firsts = sum(message not in each.resent for each in reads)
        count = len(reads) if message in ("ACK", "Alert") else len(reads) // max(firsts, 1)
        name = f"The number of times that the {self._result.stack} sent its {message}"
        self._judge.check(name, count, "at least", times, count >= times, of=self._result.stack)

    def any_alert_was(self, allowed: list[str]) -> None:
        """RFC 8446, 6.2: where it names an alert, a stack sends that one or none."""
        wrong = [each for each in self._result.alerts if each not in (*allowed, "close_notify")]
        deed = f"sent the alert {wrong[0]}, and not {' or '.join(allowed)}" if wrong else None
        self._hold(deed, f"sent {' or '.join(allowed)}, or no alert")

    def kept(self, rule: str, breach: str | None) -> None:
        self._hold(breach, f"kept the rule: {rule}")

    @property
    def _later_reads(self) -> list[PeerRead]:
        return [each for each in after_departure(self._record) if isinstance(each, PeerRead)]

    @property
    def _lenient_alert(self) -> str | None:
        """RFC 6347, 4.1.2.7, and RFC 9147, 4.5.2: an alert for an invalid record must be fatal."""
        warnings = (e.alert for e in self._later_reads if not e.fatal and e.alert not in _NO_ERRORS)
        return next((f"sent {each} as a mere warning" for each in warnings if each), None)

    @property
    def _shortfall(self) -> str | None:
        """Say how the stack fell short of a working session, if it did."""
        result = self._result
        if result.carried_on:
            return None
        if result.ended:
            return f"ended the session with {' and '.join(result.alerts) or 'no alert'}"
        if result.data_accepted:
            return "stopped carrying data, with no alert"
        return f"stalled after its {result.heard[-1]}" if result.heard else "never answered"

    def _hold(self, deed: str | None, wanted: str, when: str | None = None) -> None:
        result = self._result
        when = when or " and ".join(result.departures) or "the peer keeps to the protocol"
        deed = f"failed: {result.crash}" if result.crash else deed
        finding = deed and f"When {when}, the {result.stack} {deed}"
        self._judge.rule_out(
            f"Whether the {result.stack} {wanted} when {when}", finding, result.stack
        )
