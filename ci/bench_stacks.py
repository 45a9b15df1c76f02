"""Sets the OpenSSL agent beside the wolfSSL agent: bytes, CPU time, memory and recovery from loss.

Each shakes hands with itself, from the same profile and seeds, and they take turns.
"""

import argparse
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from statistics import mean, median
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table

import aerorig
from aerorig.analysis.result import HandshakeResult
from aerorig.api.bench import ScriptedBench

BENCHES = {"OpenSSL": "loopback", "wolfSSL": "wolfssl"}
CASES: dict[str, dict[str, Any]] = {
    # wolfSSL's users can't turn DTLS 1.2's cookie off.
    "1.2, P-256": {"dtls": "1.2", "kex": "P-256", "cert": "ECDSA-P256", "cookie": True},
    "1.2, P-384": {"dtls": "1.2", "kex": "P-384", "cert": "ECDSA-P384", "cookie": True},
    "1.3, P-256": {"kex": "P-256", "cert": "ECDSA-P256"},
    "1.3, P-384": {"kex": "P-384", "cert": "ECDSA-P384"},
    "1.3, ML-KEM-512, ML-DSA-44": {"kex": "ML-KEM-512", "cert": "ML-DSA-44"},
    "1.3, X25519MLKEM768, ML-DSA-65": {"kex": "X25519MLKEM768", "cert": "ML-DSA-65"},
}
WITH_LOSS = ("1.2, P-384", "1.3, P-384", "1.3, ML-KEM-512, ML-DSA-44")

Benches = Mapping[str, ScriptedBench]


def shake(bench: ScriptedBench, link: str, case: str, **more: Any) -> HandshakeResult:
    result = bench.handshake(link, mutual=True, **CASES[case], **more)
    if not result.ok:
        raise SystemExit(f"{case} failed on {result.bench}, with {more}: {result.error}")
    return result


def middle(results: Iterable[HandshakeResult], field: str) -> float:
    return float(median(getattr(each, field) for each in results))


def both_sides(form: Callable[[str], str]) -> str:
    return f"{form('client')} / {form('server')}"


def costs(benches: Benches, runs: int) -> Table:
    table = _table("Bytes", "Datagrams", "CPU, ms", "CPU ÷ OpenSSL's", "Heap, kB", "Stack, kB")
    for case in _progress(CASES, "Costs"):
        results: dict[str, list[HandshakeResult]] = {stack: [] for stack in benches}
        for seed in range(1, runs + 1):
            for stack, bench in benches.items():
                results[stack].append(shake(bench, "packet", case, seed=seed, timer=10))
        for stack, own in results.items():
            table.add_row(case, stack, *_cost_cells(own, results["OpenSSL"]))
    return table


def _cost_cells(own: list[HandshakeResult], base: list[HandshakeResult]) -> list[str]:
    def cpu_s(results: list[HandshakeResult], side: str) -> float:
        return middle(results, f"{side}_cpu_s")

    return [
        f"{middle(own, 'total_bytes'):,.0f}",
        f"{middle(own, 'datagrams'):.0f}",
        both_sides(lambda side: f"{1e3 * cpu_s(own, side):.2f}"),
        both_sides(lambda side: f"{cpu_s(own, side) / cpu_s(base, side):.2f}"),
        both_sides(lambda side: f"{middle(own, f'{side}_peak_heap_bytes') / 1e3:.0f}"),
        both_sides(lambda side: f"{middle(own, f'{side}_peak_stack_bytes') / 1e3:.0f}"),
    ]


def recovery(benches: Benches, seeds: range) -> Table:
    """Each datagram is lost in turn. Both stacks get the timer that the rig fits to OpenSSL."""
    table = _table(
        *("Timer, s", "No loss: s", "No loss: bytes resent"),
        *("One lost: s", "One lost: bytes resent", "With a partial ACK"),
    )
    for case in _progress(WITH_LOSS, "Recovery"):
        fitted = shake(benches["OpenSSL"], "vhf", case, seed=1)
        timer_s = max(fitted.client_timer_s or 0, fitted.server_timer_s or 0)
        for stack, bench in benches.items():
            clean = [shake(bench, "vhf", case, seed=seed, timer=timer_s) for seed in seeds]
            lossy = [
                shake(bench, "vhf", case, seed=seed, timer=timer_s, drop=[number])
                for seed, whole in zip(seeds, clean, strict=True)
                for number in range(1, (whole.datagrams or 0) + 1)
            ]
            partial = f"{sum(bool(each.partial_acks) for each in lossy)} of {len(lossy)}"
            table.add_row(case, stack, f"{timer_s:g}", *_means(clean), *_means(lossy), partial)
    return table


def _means(results: list[HandshakeResult]) -> tuple[str, str]:
    time_s, resent = (
        mean(getattr(each, field) for each in results)
        for field in ("link_s", "retransmitted_bytes")
    )
    return f"{time_s:.1f}", f"{resent:,.0f}"


def _table(*columns: str) -> Table:
    return Table("Handshake", "Stack", *columns, box=box.MARKDOWN)


def _progress(cases: Iterable[str], title: str) -> Iterable[str]:
    return track(list(cases), title, console=Console(stderr=True), transient=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=51, help="for each median of the costs")
    parser.add_argument("--seeds", type=int, default=3, help="for each datagram that is lost")
    options = parser.parse_args()
    if min(options.runs, options.seeds) < 1:
        parser.error("--runs and --seeds must be 1 or more")
    with ExitStack() as opened:
        benches = {
            stack: opened.enter_context(aerorig.open_bench(name)) for stack, name in BENCHES.items()
        }
        console = Console(width=200)
        console.print("Medians, as client / server", costs(benches, options.runs))
        console.print("Means on VHF", recovery(benches, range(1, options.seeds + 1)))


if __name__ == "__main__":
    main()
