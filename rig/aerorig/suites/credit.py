"""What a run for certification credit refuses. Each function gives every reason that it finds."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from aerorig.analysis.labels import PACKET_MODE
from aerorig.bench.bench import Bench
from aerorig.bench.radio_settings import ENDS
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.events.plan import Origin
from aerorig.suites.inputs import is_shipped


def refuse(reasons: Iterable[str]) -> None:
    if listed := "".join(f"\n  - {reason}" for reason in dict.fromkeys(reasons)):
        raise UsageError(f"this can't be run for credit:{listed}")


def option_objections(*, seeded: bool, signed: bool) -> Iterator[str]:
    if seeded:
        yield "--seed would make the keys predictable; leave it out"
    if not signed:
        yield "no signing key is named; give --sign-key"


def origin_objections(origin: Origin, file: Path | None = None) -> Iterator[str]:
    """`file` is an input. The rig and what it ships may come from a wheel, outside Git."""
    if origin.dirty:
        yield f"the work tree of commit {origin.commit} is dirty; commit or ignore its changes"
    elif origin.commit is None and file and not is_shipped(file):
        yield f"{file} is not committed to Git"


def bench_objections(bench: Bench) -> Iterator[str]:
    """Before the run, one link on radios is enough. Each test's own is checked as it is used."""
    radios = bench.radios.describe()
    real = [link for link, facts in radios.items() if facts["mode"] == "radio"]
    for link in real or radios:
        yield from link_objections(link, radios, date.today())
    yield from target_objections({side: bench.describe_target(side) for side in SIDES})


def link_objections(link: str, radios: Mapping[str, Any], today: date) -> Iterator[str]:
    """`radios` is the bench's description of them. A link that it lacks is only a model."""
    facts = radios.get(link, {"mode": PACKET_MODE})
    if facts["mode"] != "radio":
        yield f"the {link} link is simulated ({facts['mode']})"
    for end in filter(facts.get, ENDS):
        if (until := facts[end]["calibrated_until"]) is None:
            yield f"the {end}'s {link} radio has no calibrated_until in the bench file"
        elif date.fromisoformat(until) < today:
            yield f"the calibration of the {end}'s {link} radio lapsed on {until}"


def target_objections(targets: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    for side, target in targets.items():
        if target["runs_on"] == "emulated":
            yield f"the {side} is emulated"
        if not target.get("sha256"):
            wrapped = target.get("program", "").startswith("unknown behind")
            advice = "; name its file as `program` in the bench file" if wrapped else ""
            yield f"the hash of the {side}'s program is unknown{advice}"
