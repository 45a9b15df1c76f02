"""The tests that a bench file excuses: those that it waives, and those about what it lacks."""

from collections.abc import Iterable, Iterator

from aerorig.bench.bench import Bench
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.core.settings import unknown
from aerorig.events import Verdict
from aerorig.events.plan import Case
from aerorig.suites.statement import LINKS, PARTIES, VERSIONS, kind_of

_PLAIN = (*PARTIES, *LINKS, *VERSIONS)


def excuse(case: Case, bench: Bench) -> tuple[Verdict, str] | None:
    """Raises UsageError if the test's tags or the bench's `lacks` name something unknown."""
    kinds: dict[str, list[list[str]]] = {}
    for each in case.about:
        reasons = [*lacks(bench, [each]), *_not_in_the_stacks(bench, [each])]
        kinds.setdefault(kind_of(each), []).append(reasons)
    # A test about two links, of which the bench has one, has something left to show.
    lacking = [reasons[0][0] for reasons in kinds.values() if all(reasons)]
    for name, reason in bench.file.waivers.items():
        if case.answers_to(name):
            return "waived", f"Waived: {reason}"
    return ("not applicable", f"Not applicable: {lacking[0]}") if lacking else None


def lacks(bench: Bench, names: Iterable[str]) -> Iterator[str]:
    """Give a reason for each of these that the bench file lists in `lacks`."""
    declared = {_spelt(bench, each, "lacks") for each in bench.file.lacks}
    for name in (_spelt(bench, each, "about:") for each in names):
        if name in declared:
            kind = "DTLS {}" if name in VERSIONS else "the {} link" if name in LINKS else "{}"
            yield f"the bench lacks {('the {} role' if name in SIDES else kind).format(name)}"


def _not_in_the_stacks(bench: Bench, about: Iterable[str]) -> Iterator[str]:
    """A stack that lists its versions or algorithms lacks the others."""
    for name in about:
        for side, stack in bench.file.own_stacks.items():
            listed: Iterable[str] = stack.dtls if name in VERSIONS else ()
            if name not in _PLAIN:
                kind = bench.certificate_agent.catalogue.find(name).kind
                listed = stack.kex if kind == "kex" else stack.cert
            has = [_spelt(bench, each, f"[{side}]") for each in listed]
            if has and _spelt(bench, name, "about:") not in has:
                yield f"it is about {name}, and the {side}'s own stack has only {', '.join(has)}"


def _spelt(bench: Bench, name: str, where: str) -> str:
    if name.lower() in _PLAIN:
        return name.lower()
    if algorithm := bench.certificate_agent.catalogue.spelt(name):
        return algorithm
    choices = (*_PLAIN, *(each.name for each in bench.certificate_agent.catalogue.algorithms))
    listing = f"{', '.join(_PLAIN)}, or an algorithm"
    raise UsageError(unknown(f"name in {where}", name, choices, listing=listing))
