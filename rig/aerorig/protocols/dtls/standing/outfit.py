"""What an aircraft's connections are opened with: the agents, the certificates and the timers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.seeds import derive_seed
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.shortcuts.stages import Stage, plan_stages
from aerorig.targets.agent import Agent
from aerorig.targets.kit.agent import KitAgent

Saved = dict[Side, dict[str, Any]]
Timers = dict[Side, float | None]


@dataclass(frozen=True)
class Outfit:
    first: Stage
    agents: dict[Side, Agent | KitAgent]
    """A side that has none is an own stack that the rig can't step."""
    timers_s: dict[str, Timers]
    """By link. They cover a full handshake, since a resumption can fall back to one."""

    @property
    def profile(self) -> Profile:
        return (self.first.leads_to or self.first).plan.profile

    @property
    def is_all_agents(self) -> bool:
        return len(self.agents) == len(SIDES)

    def orders(self, side: Side, link: str, saved: Saved, *, age_s: int = 0) -> dict[str, Any]:
        """Give the fields of the agent's `open`, for a run that began `age_s` after a ticket."""
        plan = self.first.plan
        if saved and self.first.leads_to:
            plan = replace(self.first.leads_to.plan, saved=saved)
        plan = replace(plan, unix_time=plan.unix_time + age_s)
        return plan.endpoint(side, self.timers_s[link][side]) | {"measure_memory": False}


def fit_out(
    bench: Bench, profile: Profile, links: Mapping[str, Link], seed: int, log: EventLog
) -> Outfit:
    """Whatever can't work is refused here. Every aircraft of an outfit has the same certificate."""
    if profile.first_contact_link or profile.reuse_kex_key:
        raise UsageError("first_contact_link and reuse_kex_key are for single handshakes")
    if profile.address_change:
        raise UsageError("address_change is for single handshakes; set sessions.new_address")
    for side, stack in bench.file.own_stacks.items():
        if stack.echoes:
            raise UsageError(f'the {side} only echoes; in an airspace it needs data = "lines"')
    stages = {
        name: plan_stages(bench, Configuration(link, profile, seed), log)
        for name, link in links.items()
    }
    agents = {side: bench.stepper(side) for side in SIDES if side not in bench.file.black_boxes}
    for side, agent in agents.items():
        agent.reset(derive_seed(seed, side))
    timers_s = {name: _longest(stage) for name, stage in stages.items()}
    return Outfit(next(iter(stages.values())), agents, timers_s)


def _longest(stage: Stage) -> Timers:
    later = (stage.leads_to or stage).timers_s
    return {side: max(stage.timers_s[side] or 0, later[side] or 0) or None for side in SIDES}
