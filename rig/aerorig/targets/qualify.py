"""Before a board is measured, it shows that it has the algorithms and computes them rightly."""

from collections.abc import Iterable

from aerorig.core.errors import BenchError, LackingError
from aerorig.events import Checked
from aerorig.events.log import EventLog
from aerorig.targets.agent import Agent


def require(agent: Agent, names: Iterable[str]) -> None:
    for name in names:
        if reason := agent.catalogue.find(name).unavailable:
            raise LackingError(f"{agent.name} lacks {name}: {reason}")


def qualify(agent: Agent, names: Iterable[str], log: EventLog | None = None) -> list[str]:
    """Give the names checked. A wrong answer is a bench fault: a time from it means nothing."""
    names = list(dict.fromkeys(names))
    require(agent, names)
    for name in names:
        passed = agent.gives_known_answers(name)
        if log:
            title = f"{agent.name.capitalize()}'s {name} giving its known answers"
            log.write(
                Checked(
                    name=title,
                    value=passed,
                    unit=None,
                    relation="equal to",
                    limit=True,
                    passed=passed,
                )
            )
        if not passed:
            raise BenchError(
                f"{agent.name}'s {name} does not give its known answers, so nothing is measured "
                f"with it; `aerorig known-answers {name}` shows which"
            )
    return names
