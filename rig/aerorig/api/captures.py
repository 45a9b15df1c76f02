"""Finds the DTLS sessions in a capture, judges them, and predicts their times on a link."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from aerorig.analysis.captured import CapturedHandshake
from aerorig.analysis.captured_result import CapturedResult, Named, captured_result
from aerorig.analysis.policy.findings import judge_capture
from aerorig.bench.bench import Bench
from aerorig.bench.file import BenchFile, load_bench
from aerorig.bench.link_settings import Link
from aerorig.bench.policy import load_policy
from aerorig.captures.capture import Capture, read_capture
from aerorig.core.arguments import checked
from aerorig.core.errors import UsageError
from aerorig.core.ids import SIDES
from aerorig.core.seeds import checked_seed
from aerorig.protocols.dtls.statements import algorithm_facts, keys_shown_by
from aerorig.scenarios.prediction import predict
from aerorig.wire.session import read_session

DEFAULT_RUNS, MOST_RUNS = 5, 10_000


@checked
def analyse(
    capture: str | Path,
    *,
    keylog: str | Path | None = None,
    policy: str | Path | None = None,
    link: str | None = None,
    link_settings: Mapping[str, Any] | None = None,
    bench: str | Path | None = None,
    runs: Annotated[int, Field(ge=1, le=MOST_RUNS)] = DEFAULT_RUNS,
    seed: int | None = None,
) -> list[CapturedResult]:
    """Judge each DTLS session in a capture. The arguments are `aerorig analyse`'s options.

    A capture without a session raises `UsageError`.
    """
    if link_settings and not link:
        raise UsageError("link_settings go with a link")
    file = load_bench(str(bench) if bench else None).with_policy(str(policy) if policy else None)
    chosen = file.link.choose(link, link_settings or {}) if link else None
    read = read_capture(Path(capture), Path(keylog) if keylog else None)
    if not read.sessions:
        raise UsageError(without_sessions(Path(capture), read))
    return list(results(read, file, chosen, checked_seed(seed), runs))


def without_sessions(path: Path, capture: Capture) -> str:
    return "; ".join([f"{path} has no DTLS in its {capture.packets:,} packets", *capture.notes])


def results(
    capture: Capture, file: BenchFile, link: Link | None, seed: int, runs: int
) -> Iterator[CapturedResult]:
    """The bench gives only its policy and its link settings. None of its equipment is used."""
    with Bench(file.in_loopback()) as bench:
        policy, agent = load_policy(file.policy_path, bench), bench.certificate_agent
        handshakes = [
            CapturedHandshake(each, read_session(each.datagrams, capture.keylog))
            for each in capture.sessions
        ]
        judged = zip(handshakes, judge_capture(policy, handshakes), strict=True)
        for number, (each, findings) in enumerate(judged, 1):
            kex = agent.catalogue.group(each.wire.group) if each.wire.group else None
            keys = {side: keys_shown_by(agent, each.wire, side, held=[]) for side in SIDES}
            result = captured_result(
                number, each, Named(algorithm_facts(agent, kex), keys), policy, findings
            )
            result.warnings += (f"the capture is not whole: {note}" for note in capture.notes)
            if capture.gaps:
                result.verdict = "failed" if result.verdict == "failed" else "not shown"
            if link:
                _add_prediction(result, each, bench, link, seed, runs)
            yield result


def _add_prediction(
    result: CapturedResult, each: CapturedHandshake, bench: Bench, link: Link, seed: int, runs: int
) -> None:
    result.link, result.mode, result.overrides = link.name, "predicted", link.stated["overrides"]
    result.equipment, result.conditions = link.equipment, link.conditions
    if result.ok is False or each.gap or each.end is None:
        result.not_measured["link_s"] = str(result.error)
        return
    prediction, result.setup_s = predict(bench, link, each.flights, seed, runs)
    if each.why_hidden:
        prediction.assumptions.append(
            "without keys: the handshake succeeded, the capture missed none of it, and no "
            "encrypted record is a resend"
        )
    # A capture doesn't show a stack's timer, and the quicker of the two could flatter it.
    fitted, stock = prediction.link_timer, prediction.stock_timer
    slower = max(fitted, stock, key=lambda spread: spread.median_s or math.inf)
    result.timer = "link" if slower is fitted else "stock"
    result.prediction, result.link_s = prediction, slower.median_s
    if result.link_s is None:
        result.not_measured["link_s"] = str(slower.error)
