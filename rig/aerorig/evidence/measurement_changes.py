"""Compares two runs' sizes and times. docs/evidence.md gives the rules."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

from scipy import stats

from aerorig.evidence.events import SIDES
from aerorig.evidence.results import CaseResult, Results

SIGNIFICANCE = 0.01
"""For one comparison as a whole. Bonferroni's rule shares it among the tests that are made."""

_LEAST_SAMPLES = 5
_LINK_SETTINGS = ("link", "rate", "channel", "load", "loss", "headers")
_NOISE_SETTINGS = ("snr_db", "implementation_loss_db")
_DTLS_SETTINGS = ("dtls", "kex", "cert", "client_cert", "timer", "profile", "stage", "handshake")

Result = dict[str, Any]


@dataclass(frozen=True)
class Change:
    kind: str
    text: str
    regression: bool = False


@dataclass(frozen=True)
class _Samples:
    name: str
    field: str
    old: list[float]
    new: list[float]
    exact: bool
    """Whether the seeds fix these values, so that no difference is chance."""

    @property
    def ratio(self) -> float:
        middle = fmean if self.exact else median
        return middle(self.new) / middle(self.old)

    def __str__(self) -> str:
        middle = fmean if self.exact else median
        values = f"{middle(self.old):.6g} → {middle(self.new):.6g} ({self.ratio - 1:+.1%})"
        return f"{self.name}: {self.field} {values}"


def measurement_changes(old: Results, new: Results, tolerance: float) -> Iterator[Change]:
    seeded = not (old.configuration.for_credit or new.configuration.for_credit)
    later = {test.id: test for test in new.tests}
    timings: list[_Samples] = []
    for test in (test for test in old.tests if test.id in later):
        for name, before, after in _groups(test, later[test.id]):
            yield from _size_change(name, before, after, tolerance)
            if _ran_on(before) == _ran_on(after):
                timings += _timings(name, before, after, seeded)
            else:
                yield Change("measurement", f"{name}: times not compared, since the modes differ")
    for each in timings:
        if each.exact and each.old != each.new:
            yield Change("measurement", f"{each}, from the same seeds", each.ratio > 1 + tolerance)
    yield from _tested([each for each in timings if not each.exact], tolerance)


def _groups(old: CaseResult, new: CaseResult) -> Iterator[tuple[str, list[Result], list[Result]]]:
    """Give a test's completed handshakes, by configuration.

    With as many in both runs they are paired in order, so that a changed setting hides nothing.
    """
    before, after = _results(old), _results(new)
    keys_before = list(map(_key, before))
    keys_after = keys_before if len(after) == len(before) else list(map(_key, after))
    for key in dict.fromkeys(keys_before):
        olds = [r for k, r in zip(keys_before, before, strict=True) if k == key and r["ok"]]
        news = [r for k, r in zip(keys_after, after, strict=True) if k == key and r["ok"]]
        if olds and news:
            said = " ".join(str(olds[0][n]) for n in ("link", "rate", "dtls", "kex", "cert"))
            yield f"{old.id} ({said})", olds, news


def _results(test: CaseResult) -> list[Result]:
    deciding = next((each for each in test.attempts if each.verdict == test.verdict), None)
    return [run.result for run in deciding.handshakes if run.result] if deciding else []


def _key(result: Result) -> tuple[object, ...]:
    return tuple(map(result.get, _LINK_SETTINGS + _NOISE_SETTINGS + _DTLS_SETTINGS))


def _ran_on(results: list[Result]) -> set[tuple[str, str]]:
    return {(each["mode"], each["clock"]) for each in results}


def _size_change(name: str, old: list[Result], new: list[Result], limit: float) -> Iterator[Change]:
    """Resends are left to the times. What remains varies only by a signature's few bytes."""
    if all(each["total_bytes"] and each["retransmitted_bytes"] is not None for each in old + new):
        was, now = (
            median(each["total_bytes"] - each["retransmitted_bytes"] for each in results)
            for results in (old, new)
        )
        if was != now and (_seeds(old) == _seeds(new) or abs(now / was - 1) > min(limit, 0.01)):
            text = f"{name}: bytes without resends {was:g} → {now:g} ({now / was - 1:+.1%})"
            yield Change("measurement", text, now / was > 1 + limit)


def _seeds(results: list[Result]) -> list[int]:
    return [each["seed"] for each in results]


def _timings(name: str, old: list[Result], new: list[Result], seeded: bool) -> Iterator[_Samples]:
    """CPU time on the PC or an emulator mostly shows what else ran there, so it is left out."""
    exact = seeded and _seeds(old) == _seeds(new) and old[0]["clock"] == "simulated"
    boards = [s for s in SIDES if all(each[f"{s}_runs_on"] == "board" for each in old + new)]
    for field in ("link_s", *(f"{side}_cpu_s" for side in boards)):
        before, after = ([each[field] for each in results if each[field]] for results in (old, new))
        if before and after:
            yield _Samples(name, field, before, after, exact and field == "link_s")


def _tested(timings: list[_Samples], tolerance: float) -> Iterator[Change]:
    fields = dict.fromkeys(each.field for each in timings)
    candidates = [each for each in timings if min(len(each.old), len(each.new)) >= _LEAST_SAMPLES]
    level = SIGNIFICANCE / max(1, len(candidates) + len(fields))
    # A test whose smallest possible p is above the level could never find anything.
    enough = [e for e in candidates if math.comb(len(e.old) + len(e.new), len(e.old)) > 1 / level]
    for each in enough:
        p = float(stats.mannwhitneyu(each.new, each.old, alternative="greater").pvalue)
        text = f"{each}; Mann-Whitney p = {p:.2g}, n = {len(each.old)}, {len(each.new)}"
        yield Change("measurement", text, p < level and each.ratio > 1 + tolerance)
    for field in fields:
        few = [each for each in timings if each.field == field and each not in enough]
        for each in few:
            if abs(each.ratio - 1) > tolerance:
                yield Change("measurement", f"{each}; too few samples to judge alone")
        if few:
            yield _pooled(field, few, level, tolerance)


def _pooled(field: str, few: list[_Samples], level: float, tolerance: float) -> Change:
    """Ask whether the configurations that have few samples each grew on the whole."""
    moved = [math.log(each.ratio) for each in few if each.ratio != 1]
    if 2 ** len(moved) <= 1 / level:
        return Change("measurement", f"{field}: too few samples to judge {len(few)} configurations")
    p = float(stats.wilcoxon(moved, alternative="greater").pvalue)
    ratio = median(each.ratio for each in few)
    text = f"{field} over {len(few)} configurations: {ratio - 1:+.1%}; Wilcoxon p = {p:.2g}"
    return Change("measurement", text, p < level and ratio > 1 + tolerance)
