"""Keywords with which a suite shows that the rig's checks can fail."""

from robot.libraries.BuiltIn import BuiltIn

from aerorig.keywords.context import Keywords, rig_keyword


class SelfTestKeywords(Keywords):
    @rig_keyword
    def check_should_fail(self, name: str, /, *arguments: str) -> None:
        """Runs a keyword, which must fail on one of its checks and not for another reason.

        The evidence keeps that check, marked as expected to fail.

        | `Check Should Fail` | `Measurement Should Be At Most` | link_s | 0.1 |
        """
        recorder = self.context.run.recorder
        before, recorder.expecting_failure = recorder.expected_failures, True
        try:
            passed = BuiltIn().run_keyword_and_return_status(name, *arguments)
        finally:
            recorder.expecting_failure = False
        outcome = "a pass" if passed else "an error"
        if not passed and recorder.expected_failures > before:
            outcome = "a failed check"
        wanted = "a failed check"
        self.context.check(f"The outcome of {name}", outcome, "equal to", wanted, outcome == wanted)

    @rig_keyword
    def spoil_known_answers(self) -> None:
        """In `Known Answers Should Hold`, changes one comparison in each target's reply to a miss.

        The reply's own summary still says that all is well.
        """
        self.context.scope.spoil_answers = True
