"""Keywords about the targets' algorithms themselves."""

from aerorig.errors import UsageError
from aerorig.evidence.events import SIDES
from aerorig.experiments import primitives
from aerorig.keywords.context import Keywords, rig_keyword


class AlgorithmKeywords(Keywords):
    @rig_keyword
    def known_answers_should_hold(self, *algorithms: str) -> None:
        """On both targets, each algorithm gives the answers that other implementations gave."""
        if not algorithms:
            raise UsageError("name the algorithms to check")
        for side in SIDES:
            agent = self.context.bench.target(side)
            for algorithm in primitives.select(agent, algorithms, hybrids=True):
                passed = primitives.check_known_answers(agent, algorithm)["passed"]
                name = f"The {side}'s {algorithm.name} giving its known answers"
                self.context.check(name, passed, "equal to", True, passed)
