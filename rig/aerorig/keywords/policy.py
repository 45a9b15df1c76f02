"""Keywords that hold a stack to a policy."""

from collections.abc import Callable
from functools import partial

from robot.api import logger

from aerorig.analysis.policy.breaches import in_words
from aerorig.analysis.policy.policy import Policy, Rule
from aerorig.bench.policy import load_policy
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import Side, other
from aerorig.core.settings import unknown
from aerorig.keywords import trials
from aerorig.keywords.context import Context, Keywords, rig_keyword
from aerorig.protocols.dtls import own_stack
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.plan import make_plan
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.scenarios.probes import (
    certificates,
    cookies,
    freshness,
    of_clients,
    of_servers,
    post_quantum,
)
from aerorig.scenarios.probes.probing import NotApplicableError, Probing
from aerorig.scenarios.trial import Trials
from aerorig.targets.kit.declaration import Flag
from aerorig.targets.udp import second_address

Probe = Callable[[Probing], None]


def _nothing_more(_: Probing) -> None:
    """The control shows it."""


def _both(probe: Probe) -> dict[Side, Probe]:
    return {"client": probe, "server": probe}


_TOPICS: dict[str, tuple[Rule, dict[Side, Probe]]] = {
    "versions": ("versions", {"client": of_clients.versions, "server": of_servers.versions}),
    "suites": ("suites", {"client": of_clients.suites, "server": of_servers.suites}),
    "groups": ("groups", {"client": of_clients.groups, "server": of_servers.groups}),
    "signatures": (
        "signatures",
        {"client": of_clients.signatures, "server": of_servers.signatures},
    ),
    "dtls 1.2": ("dtls12", {"client": of_clients.dtls_12, "server": of_servers.dtls_12}),
    "own certificates": ("certificates", _both(_nothing_more)),
    "key usage": ("certificates", {"client": certificates.key_usage}),
    "weak certificates": ("certificates", _both(certificates.strength)),
    "amplification": ("cookies", {"server": cookies.amplification}),
    "changed cookies": ("cookies", {"server": cookies.verification}),
    "cookies from another address": ("cookies", {"server": cookies.address_binding}),
    "cookies in another hello": ("cookies", {"server": cookies.hello_binding}),
    "freshness across starts": ("freshness", _both(freshness.across_starts)),
    "freshness within a start": ("freshness", {"server": freshness.within_a_start}),
    "post-quantum key exchange": ("post_quantum", _both(post_quantum.key_exchange)),
    "post-quantum certificates": ("post_quantum_certificates", _both(post_quantum.certificates)),
}


class PolicyKeywords(Keywords):
    @rig_keyword
    def use_policy(self, path: str) -> None:
        """Judges by this policy file, in place of the one that the bench or ``--policy`` names."""
        context = self.context
        context.scope.policy = _load(context, path)

    @rig_keyword
    def stack_should_keep_to_the_policy(self, topic: str) -> None:
        """Probes the client or the server with the scripted peer, and finds no breach.

        A sound handshake comes first, and must succeed. A failure names what the stack offered or
        accepted, and the policy's line. If a probe proves nothing, the test is skipped.

        ``topic`` is ``versions``, ``suites``, ``groups``, ``signatures``, ``DTLS 1.2``,
        ``own certificates``, ``weak certificates``,
        ``freshness across starts``, ``post-quantum key exchange`` or
        ``post-quantum certificates``. For a server it can also be ``amplification``,
        ``changed cookies``, ``cookies from another address``, ``cookies in another hello`` or
        ``freshness within a start``, and for a client ``key usage``.

        | [Tags]                            | on:client | on:server |
        | `Stack Should Keep To The Policy` | suites    |
        """
        context, side = self.context, trials.stack_side(self.context)
        if topic.lower() not in _TOPICS:
            raise UsageError(unknown("topic", topic, _TOPICS))
        rule, probes = _TOPICS[topic.lower()]
        if side not in probes:
            raise UsageError(f"only a {other(side)} can be held to the policy on {topic}")
        policy = context.scope.policy or _load(context, None)
        try:
            _require_a_place(context, side, topic.lower())
            probing = _begin(context, policy, side)
            probes[side](probing)
            _look_for_a_hang(context, probing)
        except NotApplicableError as reason:
            trials.not_applicable(context, str(reason))
        logger.info(f"{probing.count} probes, by {policy.citation(rule)}")
        found = probing.of_the_stack(rule)
        if probing.doubts and not found:
            raise LackingError(
                f"the probes of the {side} on {topic} prove nothing: {probing.doubts[0]}"
            )
        kit = context.bench.file.kits.get(side)
        if rule == "freshness" and kit and Flag.SEEDED in kit.declared.can and not found:
            whose = f"the {side}'s randomness differs with the rig's seed, so none is its own"
            trials.not_applicable(context, whose)
        finding = f"{in_words(found)}, against {policy.citation(rule)}" if found else None
        name = f"The {side}, by {policy.citation(rule)}, on {topic}"
        context.rule_out(name, finding and finding[0].upper() + finding[1:], side)


def _load(context: Context, given: str | None) -> Policy:
    policy = load_policy(context.bench.file.with_policy(given).policy_path, context.bench)
    for path in policy.paths:
        context.run.keep("policy", path)
    return policy


def _require_a_place(context: Context, side: Side, topic: str) -> None:
    stack = context.bench.file.own_stacks.get(side)
    if stack is None and topic in ("cookies from another address", "freshness within a start"):
        raise NotApplicableError("the agent has no socket here, and takes one session a start")
    if stack and stack.is_kit and topic == "freshness within a start":
        raise NotApplicableError("a kit target is set up anew for each session")
    if topic == "weak certificates":
        if other(side) not in context.profile.authenticated:
            raise NotApplicableError(f"the {side} asks for no certificate")
        if not context.file.target(side).can_be_given("ca"):
            raise LackingError(
                f"the {side}'s own stack takes no {{ca}}, so it can't be given a root"
            )
    if topic == "own certificates":
        profile = context.profile
        if side not in profile.authenticated:
            raise NotApplicableError(f"the {side} presents no certificate")
        is_given = context.file.target(side).can_be_given("cert")
        if is_given and not (context.file.certificates or profile.own_files(side)[0]):
            raise NotApplicableError(f"the rig issues the {side}'s certificates")


def _look_for_a_hang(context: Context, probing: Probing) -> None:
    """A device that has stopped would seem to have refused every later probe."""
    series, side = probing.trials, probing.side
    series.stage = probing.control.stage
    if series.may_have_hung and (how := series.stopped_answering(Script(other(side)))):
        context.rule_out(
            f"The {side} after the probes", f"The {side}'s own stack failed: {how}", side
        )


def _begin(context: Context, policy: Policy, side: Side) -> Probing:
    series = trials.prepare_trials(context)
    control = trials.run_trial(context, Script(other(side)), "full", series)
    trials.checks_of(context, control).control_held()
    listed = [series.stage.plan.kex]
    if side in context.file.own_stacks:
        alone, dtls = context.file.with_agents([other(side)]), series.stage.plan.profile.dtls
        listed += own_stack.algorithms(alone, context.bench.certificate_agent, "kex", dtls)
    groups = [each.code_point for each in listed if each.post_quantum and each.code_point]
    note = partial(trials.note_trial, context)
    stack = context.file.target(side)
    address, restarts = stack.address, stack.can_restart
    moves = (
        second_address(address.host if address else context.bench.host(side).address) is not None
    )
    flawed = partial(_flawed_server, context, series)
    return Probing(
        policy, side, series, flawed, control, note, list(dict.fromkeys(groups)), moves, restarts
    )


def _flawed_server(context: Context, series: Trials, flaw: str) -> Credentials:
    """Certificates are the same in both versions, and DTLS 1.3 has every flaw."""
    bench, chosen = context.bench, series.stage.configuration
    for reason in own_stack.unapplied(Profile().amended({"server_flaw": flaw}), context.file):
        raise LackingError(reason)
    profile = chosen.profile.amended({"server_flaw": flaw, "dtls": "1.3"})
    plan = make_plan(bench.certificate_agent, profile, chosen.key_seed("certificates"), bench.file)
    return plan.credentials["server"]
