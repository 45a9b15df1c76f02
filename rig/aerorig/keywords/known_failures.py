"""The keyword with which a test owns up to a defect that has been reported."""

from robot.libraries.BuiltIn import BuiltIn

from aerorig.analysis.defects import DEFECTS, recognise
from aerorig.core.errors import UsageError
from aerorig.core.settings import unknown
from aerorig.events import KnownFailure
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.suites.statement import tagged


class KnownFailureKeywords(Keywords):
    @rig_keyword
    def known_defect_should_break(self, defect: str, name: str, /, *arguments: str) -> None:
        """Runs a check that ought to hold, but that a known defect makes fail.

        The test goes on, and its verdict is *known failure*, never *passed*. It fails outright if
        the check holds, since the defect is then gone, or if the cause is another.

        ``defect`` is ``OpenSSL-32878`` or ``OpenSSL-crossed-KeyUpdate``, whose marks the event log
        must then show in an agent. Or it is a problem report of your own, from a ``pr:`` tag of
        the test, which the rig takes on trust. With your own stack the first two excuse nothing,
        and the check must hold.

        | `Known Defect Should Break` | OpenSSL-32878 | `Send Message` | client | WILCO |
        """
        context, known = self.context, self._look_up(defect)
        ours = any(each.reference == known.reference for each in DEFECTS)
        if ours and context.session.dtls.own_stacks:
            BuiltIn().run_keyword(name, *arguments)
            return
        with context.run.recorder.expecting(seeded=False) as failed_checks:
            passed = BuiltIn().run_keyword_and_return_status(name, *arguments)
        wanted = f"a failed check, from {known.reference}"
        outcome = wanted if failed_checks else "an error"
        if passed:
            outcome = "a pass, so the defect seems to be gone"
        elif ours and failed_checks:
            shown = recognise(context.session.dtls)
            if known.reference not in (each.reference for each in shown):
                outcome = f"a failed check from another cause ({failed_checks[0]})"
        context.equal(f"The outcome of {name}", outcome, wanted, of="rig")
        context.run.recorder.known_failure(known)

    def _look_up(self, given: str) -> KnownFailure:
        tags = BuiltIn().get_variable_value("@TEST_TAGS")
        if tags is None:
            raise UsageError("a known failure belongs in a test, not in a set-up or a teardown")
        choices = [
            KnownFailure(reference=d.reference, summary=d.summary, url=d.url) for d in DEFECTS
        ]
        choices += (
            KnownFailure(reference=report, summary="a problem report of this test", url=None)
            for report in tagged("pr", tags)
        )
        for each in choices:
            if each.reference.casefold() == given.casefold():
                return each
        refusal = unknown("defect", given, (each.reference for each in choices))
        raise UsageError(f"{refusal}; or tag the test pr:{given}")
