"""Splits a run into a first contact and the reconnection after it."""

from dataclasses import dataclass, field, replace

from aerorig.bench.bench import Bench
from aerorig.bench.file import REAL_TIME_PREPARE_S
from aerorig.bench.link_settings import Link
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import SIDES, Side
from aerorig.core.settings import with_defaults
from aerorig.events.log import EventLog
from aerorig.protocols.dtls import kit
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.faults.refusals import check_faults
from aerorig.protocols.dtls.own_stack import with_bench_defaults
from aerorig.protocols.dtls.plan import Plan, make_plan
from aerorig.protocols.dtls.timers import MARGIN, OWN_STACK_MARGIN, choose_timers, rehearse
from aerorig.targets.agent import Agent
from aerorig.targets.qualify import qualify


@dataclass(frozen=True)
class Stage:
    """One connection, on one link."""

    configuration: Configuration
    plan: Plan
    timers_s: dict[Side, float | None]
    known_answers: dict[Side, list[str]] = field(default_factory=dict)
    """The algorithms whose known answers each board gave."""
    leads_to: "Stage | None" = None
    """The reconnection, if this is a first contact."""
    age_s: int = 0
    """Since the first contact began."""

    @property
    def carries_on(self) -> bool:
        """Whether its session is the first contact's."""
        return self.configuration.profile.reconnect == "carry-on"

    @property
    def sends_early_data(self) -> bool:
        """A first contact only gets the ticket that allows it."""
        return self.configuration.profile.early_data and self.leads_to is None


def plan_stages(
    bench: Bench, asked: Configuration, log: EventLog, *, may_be_tls: bool = False
) -> Stage:
    """Give the first stage. Whatever can't work is refused here, before anything is sent."""
    if asked.profile.protocol == "tls" and not may_be_tls:
        raise UsageError("only a handshake can be TLS; this works with DTLS alone")
    bench.meet_kits()
    check_faults(asked, bench.file)
    profile = with_bench_defaults(asked.profile, bench.file, bench.certificate_agent)
    for reason in kit.obstacles(profile, bench.file, bench.certificate_agent.catalogue):
        raise LackingError(f"this handshake can't be made: {reason}")
    fitted = replace(asked, link=bench.fit(asked.link), profile=profile)
    plan = make_plan(bench.certificate_agent, profile, fitted.key_seed("certificates"), bench.file)
    stages = _stages(bench, plan, fitted)
    used = [name for stage in stages for name in stage.plan.computed]
    answers = {
        side: qualify(bench.target(side), used, log)
        for side in SIDES
        if not (bench.targets.is_pc(side) or side in bench.file.own_stacks)
    }
    first, *later = (replace(stage, known_answers=answers) for stage in stages)
    return replace(first, leads_to=later[0] if later else None)


def on_another_link(bench: Bench, stage: Stage, link: Link) -> Stage:
    """Give it the timers that this link needs."""
    configuration = replace(stage.configuration, link=link)
    bench.certificate_agent.reset(configuration.key_seed("rehearsal"))
    timers_s = _rehearsed(bench, stage.plan, configuration).timers_s
    return replace(stage, configuration=configuration, timers_s=timers_s)


def _stages(bench: Bench, plan: Plan, configuration: Configuration) -> list[Stage]:
    """Give the first contact, if the profile has one, and then what is to be measured."""
    profile = plan.profile
    if not profile.has_first_contact:
        return [_rehearsed(bench, plan, configuration)]
    name = (profile.first_contact_link or configuration.link.name).lower()
    link = configuration.link
    if name != link.name:
        link = bench.fit(bench.file.link.choose(name, link.presets))
    bench.mode(
        configuration.link
    )  # A link that the bench lacks is refused before the first contact.
    opening = replace(
        configuration, link=link, profile=profile.of_first_contact(), drop=frozenset(), faults=()
    )
    first = _rehearsed(bench, replace(plan, profile=opening.profile), opening)
    if profile.reconnect == "carry-on":
        return [first, Stage(configuration, plan, first.timers_s)]
    if profile.protocol == "dtls":
        plan = _after_rehearsal(bench.certificate_agent, plan)
    return [first, _rehearsed(bench, plan, configuration)]


def _rehearsed(bench: Bench, plan: Plan, configuration: Configuration) -> Stage:
    if plan.profile.protocol == "tls":  # It has no timer to fit, and always runs in real time.
        link = with_defaults(configuration.link, prepare_s=REAL_TIME_PREPARE_S)
        return Stage(replace(configuration, link=link), plan, dict.fromkeys(SIDES))
    margin = OWN_STACK_MARGIN if bench.file.own_stacks else MARGIN
    timers_s = choose_timers(
        plan, rehearse(bench.certificate_agent, plan), configuration.link, margin
    )
    return Stage(configuration, plan, timers_s | dict.fromkeys(bench.file.black_boxes))


def _after_rehearsal(certificate_agent: Agent, plan: Plan) -> Plan:
    """A first contact that is meant to fail leaves nothing to save."""
    established = all(certificate_agent.step(side, 0).state == "established" for side in SIDES)
    saved = {side: certificate_agent.save(side) for side in SIDES} if established else {}
    for side in SIDES:
        certificate_agent.drop(side)
    return replace(plan, saved=saved)
