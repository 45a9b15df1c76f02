"""Keywords about the targets' algorithms themselves."""

from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.keywords import skips
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.scenarios import primitives
from aerorig.targets.qualify import require


class AlgorithmKeywords(Keywords):
    @rig_keyword
    def known_answers_should_hold(self, *algorithms: str) -> None:
        """On both targets, each algorithm gives the answers that other implementations gave.

        If a target lacks one, the test is skipped once the others have been checked.
        """
        if not algorithms:
            raise UsageError("name the algorithms to check")
        self.context.run.use_targets()
        own_stacks = self.context.file.own_stacks
        agents = {side: self.context.bench.target(side) for side in SIDES if side not in own_stacks}
        for side, agent in agents.items():
            named = map(agent.catalogue.find, algorithms)
            for algorithm in (each for each in named if not each.unavailable):
                self.context.run.use_algorithms(algorithm)
                answers = primitives.check_known_answers(agent, algorithm)
                if self.context.scope.spoil_answers:
                    answers["checks"][0]["passed"] = False
                passed = answers["passed"] and all(each["passed"] for each in answers["checks"])
                name = f"The {side}'s {algorithm.name} giving its known answers"
                self.context.check(name, passed, "equal to", True, passed, of=side)
        for agent in agents.values():
            require(agent, algorithms)
        for side in own_stacks:
            skips.skip(self.context, f"the {side} is not the agent, and can't be asked for answers")
