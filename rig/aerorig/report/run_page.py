"""A run's report.html, and the further pages of a large run."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from aerorig.core.flat import flat
from aerorig.core.ids import SIDES
from aerorig.events import HandshakePlanned, RunEvent
from aerorig.events.log import read_log
from aerorig.evidence.results import Results
from aerorig.evidence.target_words import hash_words, machine_words
from aerorig.evidence.verdicts import EXCUSED
from aerorig.report.ladder import Ladder, ladder
from aerorig.report.pages import render
from aerorig.report.run_layout import Layout
from aerorig.report.run_troubles import TROUBLES, by_reason, standing, tally

_MODES = {
    "radio": "Real radios, joined by a cable",
    "loopback": "The modems and a channel model, with no radio",
    "virtual-radio": "The modems on a model of USRPs",
    "packet-model": "A model of rate, delay and loss, with no modem",
}
_PLACES = {"board": "A board", "emulated": "An emulator", "local": "The rig's PC"}
_PLACE_STANDINGS = {"board": "real", "emulated": "emulated", "local": "PC"}


@dataclass(frozen=True)
class Part:
    """Something that the run ran on."""

    name: str
    standing: str
    description: str


def run_pages(results: Results, log_path: Path) -> Iterator[tuple[str, str]]:
    """Give each file's name and text. report.html comes last."""
    layout = Layout(results)
    shared = {
        "results": results,
        "configuration": results.configuration,
        "parts": list(dict.fromkeys(_parts(results))),
        "traced": _requirements_of_tests(results),
        "ladders": _ladders(log_path),
        "tests": {test.id: test for test in results.tests},
        "layout": layout,
        "standing": standing,
        "tally": tally,
    }
    for page in layout.further:
        yield page.name, render("run_further.html", page=page, **shared)
    first = render(
        "run.html",
        page=layout.first,
        programs=list(dict.fromkeys(_programs_under_test(results))),
        troubles=list(by_reason(results.tests, TROUBLES)),
        excused=list(by_reason(results.tests, EXCUSED)),
        facts=_facts(results),
        **shared,
    )
    yield layout.first.name, first


def _programs_under_test(results: Results) -> Iterator[tuple[str, str | None]]:
    """Name each with its hash: the user's own stacks or, with none, the rig's agents."""
    own = results.configuration.own_stacks
    for side in own or SIDES:
        for target in (bench[side] for bench in results.benches):
            whose = "" if own or "agent" not in target else " (the rig's own)"
            yield (
                f"{target.get('program') or 'a program'}{whose}, as the {side}",
                target.get("sha256"),
            )


def _requirements_of_tests(results: Results) -> dict[str, list[str]]:
    """A shipped test's own tags mean nothing in a user's catalogue."""
    traced: dict[str, list[str]] = {test.id: [] for test in results.tests}
    for each in results.requirements:
        for test in each.tests:
            traced[test].append(each.id)
        for test in each.without_credit:
            traced[test].append(f"{each.id} (no credit)")
    for name, tests in results.unknown_requirements.items():
        for test in tests:
            traced[test].append(f"{name} (not in the catalogue)")
    return traced


def _radio_remarks(results: Results, link: str) -> Iterator[str]:
    for radios in (bench.get("radios", {}).get(link, {}) for bench in results.benches):
        if radios.get("single_radio"):
            yield ". One radio serves both stations, and only BENCH-04 tells its cable from a leak"
        if frequency_hz := radios.get("test_frequency_hz"):
            yield f". It is outside its band, at the test frequency {frequency_hz / 1e6:.10g} MHz"


def _parts(results: Results) -> Iterator[Part]:
    for each in results.handshakes:
        standing = "real" if each.mode == "radio" else "simulated"
        words = f"{_MODES.get(each.mode, each.mode)} ({each.mode}), on the {each.clock} clock"
        words += f": {each.clock_reason}" if each.clock_reason else ""
        words += "".join(dict.fromkeys(_radio_remarks(results, each.link)))
        yield Part(
            f"{each.link.upper() if each.link.endswith('hf') else each.link} link", standing, words
        )
    for side in SIDES:
        for target in (bench[side] for bench in results.benches):
            place = target["runs_on"]
            program = f"{target.get('program') or 'a program'} {target.get('agent') or ''}".strip()
            machine = f" ({found})" if (found := machine_words(target)) else ""
            words = f"{_PLACES.get(place, place)}{machine} runs {program}, {hash_words(target)}"
            if companions := target.get("companions"):
                named = (f"{name} ({sha256[:12]}…)" for name, sha256 in companions.items())
                words += f", with {', '.join(named)}"
            yield Part(side, _PLACE_STANDINGS.get(place, "unknown"), words)
    if results.configuration.for_credit:
        yield Part("keys", "real", "Drawn from the operating system")
    else:
        yield Part(
            "keys", "seeded", f"From seed {results.configuration.seed}; they protect nothing"
        )


def _ladders(log_path: Path) -> dict[int, Ladder]:
    runs: dict[int, list[RunEvent]] = {}
    for event in read_log(log_path):
        if isinstance(event, RunEvent):
            runs.setdefault(event.run, []).append(event)
    carried_on = {
        number: runs.get(each.first_contact or 0, [])
        for number, events in runs.items()
        for each in events
        if isinstance(each, HandshakePlanned) and each.expected.kind == "none"
    }
    return {number: ladder(events, carried_on.get(number, ())) for number, events in runs.items()}


def _facts(results: Results) -> dict[str, list[object]]:
    """What the bench said of itself. A fact that changed in the run has all its values."""
    facts: dict[str, list[object]] = {}
    for bench in results.benches:
        for name, value in flat(bench).items():
            if value not in facts.setdefault(name, []):
                facts[name].append(value)
    return facts
