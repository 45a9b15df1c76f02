"""Judges two runs' sizes, times and failures. docs/reference/bundles.md gives the rules."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean, median

import scipy  # It loads scipy.stats, which takes half a second, only when a test is made.

from aerorig.analysis.labels import TIERS, least
from aerorig.evidence.changes import Change
from aerorig.evidence.samples import CPU_TIMES, LINK_TIMES, SIZE, Pair, Samples

SIGNIFICANCE = 0.01
"""For one comparison as a whole. Bonferroni's rule shares it among the tests that are made."""

_KIND = "measurement"
_LEAST_SAMPLES = 5
_SIZE_NOISE = 0.01
"""Between seeds, signatures vary by a few bytes."""


@dataclass(frozen=True)
class _Figure:
    name: str
    field: str
    old: list[float]
    new: list[float]
    exact: bool
    """Whether the seeds fix these values, so that no difference is chance."""

    @property
    def middles(self) -> tuple[float, float]:
        middle = fmean if self.exact else median
        return middle(self.old), middle(self.new)

    @property
    def ratio(self) -> float:
        was, now = self.middles
        return now / was if was else math.inf if now else 1.0

    def __str__(self) -> str:
        was, now = self.middles
        return f"{self.name}: {self.field} {was:.6g} → {now:.6g} ({self.ratio - 1:+.1%})"


def measurement_changes(pairs: Iterable[Pair], tolerance: float, seeded: bool) -> Iterator[Change]:
    """`seeded` says whether both runs' keys came from their seeds."""
    by_chance: list[_Figure] = []
    fewer: list[tuple[str, Samples, Samples]] = []
    for pair in pairs:
        yield from _unlike(pair)
        if not (pair.old and pair.new):
            continue
        name, old, new = pair.name, pair.old, pair.new
        exact = seeded and old.seeds == new.seeds and old.labels["clock"] == {"simulated"}
        if new.completed / len(new.seeds) < old.completed / len(old.seeds):
            if exact:
                yield Change(_KIND, f"{_completed(name, old, new)}, from the same seeds", True)
            else:
                fewer.append((name, old, new))
        if not (old.completed and new.completed):
            continue
        yield from _weaker(name, old, new)
        for found in _figures(name, old, new, exact):
            if isinstance(found, Change):
                yield found
            elif found.exact or found.field == SIZE:
                yield from _without_chance(found, tolerance)
            else:
                by_chance.append(found)
    yield from _tested(by_chance, fewer, tolerance)


def _unlike(pair: Pair) -> Iterator[Change]:
    """A configuration that worked, and was not measured again, can't be judged."""
    if pair.old is None:
        assert pair.new
        failed = len(pair.new.seeds) - pair.new.completed
        text = f"{pair.name}: new{f', and {failed} of its runs failed' if failed else ''}"
        yield Change(_KIND, text, inconclusive=failed > 0)
    elif pair.new is None or pair.changed:
        what = f"now runs with {pair.changed}" if pair.new else "no longer measured"
        yield Change(_KIND, f"{pair.name}: {what}", inconclusive=pair.old.completed > 0)


def _completed(name: str, old: Samples, new: Samples) -> str:
    was, now = (f"{each.completed} of {len(each.seeds)}" for each in (old, new))
    return f"{name}: completed {was} → {now}"


def _weaker(name: str, old: Samples, new: Samples) -> Iterator[Change]:
    was, now = (least(each.labels["security_tier"], TIERS) for each in (old, new))
    if was and now and was != now:
        yield Change(_KIND, f"{name}: {was} → {now}", least((was, now), TIERS) == now)


def _figures(name: str, old: Samples, new: Samples, exact: bool) -> Iterator[_Figure | Change]:
    """CPU time on the PC or an emulator mostly shows what else ran there, so it is left out."""
    fields = [SIZE]
    carried = _differences(old, new, ("mode", "clock"))
    fields += () if carried else LINK_TIMES
    on_boards = [field for field, place in CPU_TIMES.items() if "board" in old.labels[place]]
    moved = _differences(old, new, (CPU_TIMES[field] for field in on_boards))
    fields += () if moved else on_boards
    if unlike := ", ".join(carried + moved):
        yield Change(_KIND, f"{name}: times can't be compared: {unlike}", inconclusive=True)
    for field in (field for field in fields if old.values[field]):
        before, after = old.values[field], new.values[field]
        if len(after) / new.completed < len(before) / old.completed:
            missing = (
                f"{field} is missing from {new.completed - len(after)} of {new.completed} runs"
            )
            yield Change(_KIND, f"{name}: {missing}", inconclusive=True)
        if after:
            yield _Figure(name, field, before, after, exact and field not in CPU_TIMES)


def _differences(old: Samples, new: Samples, labels: Iterable[str]) -> list[str]:
    words = ((n, *(" and ".join(sorted(each.labels[n])) for each in (old, new))) for n in labels)
    return [f"{label} {was} → {now}" for label, was, now in words if was != now]


def _without_chance(figure: _Figure, tolerance: float) -> Iterator[Change]:
    unnoticed = 0 if figure.exact else min(tolerance, _SIZE_NOISE)
    if abs(figure.ratio - 1) > unnoticed:
        text = f"{figure}{', from the same seeds' if figure.exact else ''}"
        yield Change(_KIND, text, figure.ratio > 1 + tolerance)


def _tested(
    figures: list[_Figure], fewer: list[tuple[str, Samples, Samples]], tolerance: float
) -> Iterator[Change]:
    fields = dict.fromkeys(each.field for each in figures)
    candidates = sum(min(len(each.old), len(each.new)) >= _LEAST_SAMPLES for each in figures)
    level = SIGNIFICANCE / max(1, candidates + len(fields) + len(fewer))
    for name, old, new in fewer:
        table = [[each.completed, len(each.seeds) - each.completed] for each in (old, new)]
        p = float(scipy.stats.fisher_exact(table, alternative="greater").pvalue)
        drop = 1 - (new.completed / len(new.seeds)) / (old.completed / len(old.seeds))
        text = f"{_completed(name, old, new)}; Fisher p = {p:.2g}"
        yield _judged(text, shown=p < level, past=p < level or drop > tolerance)
    few: dict[str, list[_Figure]] = {field: [] for field in fields}
    for each in figures:
        sizes, past = (len(each.old), len(each.new)), each.ratio > 1 + tolerance
        # A test whose smallest possible p is above the level could never find anything.
        if min(sizes) >= _LEAST_SAMPLES and math.comb(sum(sizes), min(sizes)) > 1 / level:
            p = float(scipy.stats.mannwhitneyu(each.new, each.old, alternative="greater").pvalue)
            text = f"{each}; Mann-Whitney p = {p:.2g}, n = {sizes[0]}, {sizes[1]}"
            yield _judged(text, shown=p < level, past=past)
        else:
            few[each.field].append(each)
            if abs(each.ratio - 1) > tolerance:
                yield _judged(f"{each}; n = {sizes[0]}, {sizes[1]}", shown=False, past=past)
    for field, scarce in few.items():
        yield from _pooled(field, scarce, level, tolerance)


def _judged(text: str, *, shown: bool, past: bool) -> Change:
    """A change past the tolerance is a regression if a test shows it, and else inconclusive."""
    unsure = past and not shown
    return Change(
        _KIND, text + ("; too few samples to judge" if unsure else ""), past and shown, unsure
    )


def _pooled(field: str, few: list[_Figure], level: float, tolerance: float) -> Iterator[Change]:
    """Ask whether the configurations that have few samples each grew on the whole."""
    moved = [math.log(each.ratio) for each in few if each.ratio not in (0, 1, math.inf)]
    if 2 ** len(moved) > 1 / level:
        p = float(scipy.stats.wilcoxon(moved, alternative="greater").pvalue)
        ratio = median(each.ratio for each in few)
        text = f"{field} over {len(few)} configurations: {ratio - 1:+.1%}; Wilcoxon p = {p:.2g}"
        yield _judged(text, shown=p < level, past=ratio > 1 + tolerance)
