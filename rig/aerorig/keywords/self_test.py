"""Keywords with which a suite shows that the rig's checks can fail."""

from robot.libraries.BuiltIn import BuiltIn

from aerorig.core.errors import CheckFailedError
from aerorig.keywords.context import Keywords, rig_keyword


class SelfTestKeywords(Keywords):
    @rig_keyword
    def check_should_fail(self, name: str, /, *arguments: str) -> None:
        """Runs a keyword, which must fail on one of its checks and not for another reason.

        The evidence keeps that check, marked as expected to fail.

        | `Check Should Fail` | `Measurement Should Be At Most` | link_s | 0.1 |
        """
        with self.context.run.recorder.expecting(seeded=True) as failed_checks:
            passed = BuiltIn().run_keyword_and_return_status(name, *arguments)
        if fault := self.context.run.recorder.proof.fault:
            raise CheckFailedError(fault[1])
        outcome = "a pass" if passed else "a failed check" if failed_checks else "an error"
        wanted = "a failed check"
        self.context.equal(f"The outcome of {name}", outcome, wanted, of="rig")

    @rig_keyword
    def spoil_known_answers(self) -> None:
        """In `Known Answers Should Hold`, changes one comparison in each target's reply to a miss.

        The reply's own summary still says that all is well.
        """
        self.context.scope.spoil_answers = True
