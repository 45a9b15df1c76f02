"""The tests that a bench file excuses: those that it waives, and those about what it lacks."""

from collections.abc import Iterable, Iterator

from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES, Side, other
from aerorig.core.settings import unknown
from aerorig.events import Verdict
from aerorig.events.plan import Case
from aerorig.protocols.dtls import kit
from aerorig.protocols.dtls.own_stack import Listed, algorithms
from aerorig.suites.statement import DECLARED_FEATURES, FEATURES, LINKS, PARTIES, VERSIONS, kind_of
from aerorig.targets.agent import Agent

_PLAIN = (*PARTIES, *LINKS, *VERSIONS)
_ESSENTIAL = "essential"


def excuse(case: Case, bench: Bench) -> tuple[Verdict, str] | None:
    """Raises UsageError if the test's tags or the bench's `lacks` name something unknown."""
    bench.meet_kits()
    written = bench.file.as_written
    tested = written.with_agents(stand_ins(case.about, written))
    dtls = next((each for each in case.about if each in VERSIONS), None)
    kinds: dict[str, list[list[str]]] = {}
    for name in (_spelt(bench, each, "about:", FEATURES) for each in case.about):
        reasons = [*lacks(bench, [name]), *_not_in(tested, name, dtls, bench.certificate_agent)]
        kinds.setdefault(_kind(name, bench), []).append(reasons)
    # A test about two links, of which the bench has one, has something left to show.
    lacking = [reasons[0][0] for reasons in kinds.values() if all(reasons)]
    links = [each for each in case.about if each in LINKS] or LINKS
    if "radios" in case.about and not written.radio.by_link.keys() & links:
        lacking.append(f"the bench names no radios for {' or '.join(links)}")
    tables = (table for link, table in written.radio.by_link.items() if link in links)
    if "one-radio" in case.about and not any(table.both for table in tables):
        lacking.append("it is about one radio that serves both stations")
    for name, reason in written.waivers.items():
        if case.answers_to(name):
            if _ESSENTIAL in case.about:
                raise UsageError("it can't be waived, since a pass without it would mean nothing")
            return "waived", f"Waived: {reason}"
    return ("not applicable", f"Not applicable: {lacking[0]}") if lacking else None


def stand_ins(about: Iterable[str], file: BenchFile) -> list[Side]:
    """Give the sides on which the agent takes an own stack's place, for a test about this.

    A test of the rig needs no stack. A test of one stack of two needs a peer that misbehaves.
    """
    if "rig" in about:
        return list(SIDES)
    tested = [side for side in SIDES if side in about]
    both_own = len(file.own_stacks) == len(SIDES)
    return [other(tested[0])] if both_own and len(tested) == 1 else []


def lacks(bench: Bench, names: Iterable[str]) -> Iterator[str]:
    """Give a reason for each of these that the bench file lists in `lacks`."""
    file = bench.file.as_written
    declared = {_spelt(bench, each, "lacks", DECLARED_FEATURES) for each in file.lacks}
    for side in declared.intersection(file.own_stacks):
        raise UsageError(f"the bench can't lack the {side} role, which your own stack plays")
    for name in (_spelt(bench, each, "about:", FEATURES) for each in names):
        if name in declared:
            kind = "DTLS {}" if name in VERSIONS else "the {} link" if name in LINKS else "{}"
            yield f"the bench lacks {('the {} role' if name in SIDES else kind).format(name)}"


def _not_in(file: BenchFile, name: str, dtls: str | None, agent: Agent) -> Iterator[str]:
    """A stack has what its table sets it up for, and lacks the rest."""
    for side, stack in file.own_stacks.items():
        its, alone = f"the {side}'s own stack", file.with_agents([other(side)])
        if name == other(side) and name not in file.own_stacks:
            yield f"it is about the {name}, and your stack is the {side}"
        elif name == "agent":
            yield "it is about the rig's agent alone"
        elif name in VERSIONS and stack.dtls and name not in stack.dtls:
            yield f"it is about {name}, and {its} has only {', '.join(stack.dtls)}"
        elif name == "tls" and not stack.speaks("tls"):
            yield f"it is about TLS, and {its} speaks DTLS"
        elif name == "one-version" and len(set(stack.dtls)) > 1 and not stack.is_kit:
            yield f"it is about a stack with one DTLS version, and {its} has both"
        elif name == "mutual" or (name, side) == ("client-authentication", "server"):
            if not (stack.mutual or (stack.is_kit and stack.mutual is None)):
                yield f"it is about client certificates, and {its} doesn't have mutual = true"
        elif stack.is_kit and kit.lacks(stack.declared, side, name):
            yield f"it is about {name}, which the {side}'s port doesn't declare"
        elif kind_of(name) == "algorithm" or name.endswith(("-kex", "-cert")):
            yield from _not_among_algorithms(alone, name, dtls, agent, its)


def _not_among_algorithms(
    file: BenchFile, name: str, dtls: str | None, agent: Agent, its: str
) -> Iterator[str]:
    is_kex = name.endswith("-kex") if name in FEATURES else agent.catalogue.find(name).kind == "kex"
    key: Listed = "kex" if is_kex else "cert"
    has = algorithms(file, agent, key, dtls)
    post_quantum = [each for each in has if each.post_quantum]
    # A kit target is given only the key exchanges that the test names.
    no_classical = bool(post_quantum) if file.kits else post_quantum == has
    words, holds = {
        "post-quantum-kex": ("a post-quantum key exchange", bool(post_quantum)),
        "hybrid-kex": ("a hybrid key exchange", any(each.hybrid for each in post_quantum)),
        "only-post-quantum-kex": ("a stack with no classical key exchange", no_classical),
        "post-quantum-cert": ("a post-quantum certificate", bool(post_quantum)),
    }.get(name, (name, any(each.name == name for each in has)))
    if not holds:
        only = "" if name.startswith("only") else "only "
        yield f"it is about {words}, and {its} has {only}{', '.join(each.name for each in has)}"


def _kind(name: str, bench: Bench) -> str:
    """A test needs each of its features, and one of each other kind."""
    if name in FEATURES:
        return name
    return kind_of(name) if name in _PLAIN else bench.certificate_agent.catalogue.find(name).kind


def _spelt(bench: Bench, name: str, where: str, features: tuple[str, ...]) -> str:
    plain = (*_PLAIN, *features)
    if name.lower() in plain:
        return name.lower()
    if algorithm := bench.certificate_agent.catalogue.spelt(name):
        return algorithm
    choices = (*plain, *(each.name for each in bench.certificate_agent.catalogue.algorithms))
    listing = f"{', '.join(plain)}, or an algorithm"
    raise UsageError(unknown(f"name in {where}", name, choices, listing=listing))
