"""Keywords about the targets' algorithms themselves."""

from aerorig.errors import UsageError
from aerorig.evidence.events import SIDES
from aerorig.experiments import primitives
from aerorig.keywords import skips
from aerorig.keywords.context import Keywords, rig_keyword


class AlgorithmKeywords(Keywords):
    @rig_keyword
    def known_answers_should_hold(self, *algorithms: str) -> None:
        """On both targets, each algorithm gives the answers that other implementations gave."""
        if not algorithms:
            raise UsageError("name the algorithms to check")
        self.context.run.use_targets()
        foreign = self.context.bench.file.foreign
        for side in (side for side in SIDES if side not in foreign):
            agent = self.context.bench.target(side)
            for algorithm in primitives.select(agent, algorithms, hybrids=True):
                self.context.run.use_algorithms(algorithm)
                answers = primitives.check_known_answers(agent, algorithm)
                if self.context.scope.spoil_answers:
                    answers["checks"][0]["passed"] = False
                passed = answers["passed"] and all(each["passed"] for each in answers["checks"])
                name = f"The {side}'s {algorithm.name} giving its known answers"
                self.context.check(name, passed, "equal to", True, passed)
        for side in foreign:
            skips.skip(self.context, f"the {side} is not the agent, and can't be asked for answers")
