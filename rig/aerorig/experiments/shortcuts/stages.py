"""Splits a run into a first contact and the reconnection after it."""

from dataclasses import dataclass, replace

from aerorig.bench.bench import Bench
from aerorig.evidence.events import SIDES, Side
from aerorig.experiments.plan import Plan
from aerorig.experiments.setup import Setup
from aerorig.experiments.timers import FOREIGN_MARGIN, MARGIN, choose_timers, rehearse
from aerorig.targets.agent import Agent


@dataclass(frozen=True)
class Stage:
    """One connection, on one link."""

    setup: Setup
    plan: Plan
    timers_s: dict[Side, float | None]


def plan_stages(bench: Bench, plan: Plan, setup: Setup) -> list[Stage]:
    """Give the first contact, if the profile has one, and then what is to be measured."""
    profile = plan.profile
    if not profile.has_first_contact:
        return [_rehearsed(bench, plan, setup)]
    name = (profile.first_contact_link or setup.link.name).lower()
    link = setup.link
    if name != link.name:
        link = bench.fit(bench.file.link.choose(name, link.presets))
    bench.mode(setup.link)  # A link that the bench lacks is refused before the first contact.
    opening = replace(
        setup, link=link, profile=profile.of_first_contact(), drop=frozenset(), faults=()
    )
    first = _rehearsed(bench, replace(plan, profile=opening.profile), opening)
    if profile.reconnect == "carry-on":
        return [first, Stage(setup, plan, first.timers_s)]
    return [first, _rehearsed(bench, _after_rehearsal(bench.workshop, plan), setup)]


def _rehearsed(bench: Bench, plan: Plan, setup: Setup) -> Stage:
    margin = FOREIGN_MARGIN if bench.file.foreign else MARGIN
    timers_s = choose_timers(plan, rehearse(bench.workshop, plan), setup.link, margin)
    return Stage(setup, plan, timers_s | dict.fromkeys(bench.file.foreign))


def _after_rehearsal(workshop: Agent, plan: Plan) -> Plan:
    """A first contact that is meant to fail leaves nothing to save."""
    established = all(workshop.step(side, 0).state == "established" for side in SIDES)
    saved = {side: workshop.save(side) for side in SIDES} if established else {}
    for side in SIDES:
        workshop.drop(side)
    return replace(plan, saved=saved)
