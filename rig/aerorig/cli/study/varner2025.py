"""`aerorig study varner2025`"""

from collections.abc import Sequence
from typing import Annotated, Any

from typer import Option

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.cli.study.view import show, this_pc
from aerorig.core.seeds import checked_seed
from aerorig.scenarios.studies.varner2025 import PLAINTEXT_BYTES, Study

_COLUMNS = {
    "time": {
        "Mean, µs": "{mean_us:,.1f}",
        "Published, µs": "{published_mean_us:,.1f}",
        "Over\nX25519, µs": "{added_us:+,.1f}",
        "Published\nover, µs": "{published_added_us:+,.1f}",
        "× X25519": "{ratio:.2f}",
        "Published": "{published_ratio:.2f}",
    },
    "combiner": {
        "Short, µs": "{short_mean_us:,.1f}",
        "Full, µs": "{full_mean_us:,.1f}",
        "Full ÷ short": "{ratio:.3f}",
        "Its bounds": "{ratio_low:.3f} to {ratio_high:.3f}",
        "Published": "{published_ratio:.3f}",
    },
    "memory": {
        "Least stack": "{least_stack_kib:,} ({stack_over_empty_kib:+,})",
        "Published\nstack": "{published_least_stack_kib:,g} ({published_stack_over_empty_kib:+,g})",
        "Least memory": "{least_memory_kib:,} ({memory_over_empty_kib:+,})",
        "Published\nmemory": "{published_least_memory_kib:,g} "
        "({published_memory_over_empty_kib:+,g})",
    },
}
_CAPTIONS = {
    "time": "The partition's CPU time, over {rounds:,} messages. A slower X25519 makes the same "
    "added time a smaller ratio, so read both.",
    "combiner": "The full combiner against the short one, on the same primitives. The ratio is "
    "the median of the batches', and each bound holds with 95 % confidence.",
    "memory": "A whole program that does the operation once, in KiB: the least limit on its stack "
    "or address space under which {runs:,} runs all work. In brackets, over the empty program.",
}


def varner2025(
    rounds: Annotated[int, Option(min=5, max=100_000, help="Messages timed for a suite.")] = 2000,
    runs: Annotated[
        int, Option(min=1, max=1000, help="Runs that must work under a memory limit.")
    ] = 100,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Measure `seal` and `open` apart on this PC, and the short combiner against the full one."""
    with Bench(load_bench(None)) as rig:
        study = Study(rig.supervisor(None), rounds, runs, checked_seed(seed))
        for step in common.with_progress(study.steps(), "Measuring"):
            step()
        rows = list(study.rows())
    if not as_json:
        _show(rows)
    for row in rows if as_json else ():
        common.print_json(row)


def _show(rows: Sequence[dict[str, Any]]) -> None:
    print(
        f"On this PC: {this_pc()}. Auth mode, messages of {PLAINTEXT_BYTES} bytes, seed "
        f"{rows[0]['seed']}.\nPublished: Varner et al. 2025, on a Core i9-13900K."
    )
    for table, columns in _COLUMNS.items():
        own = [row for row in rows if row["table"] == table]
        print("\n" + _CAPTIONS[table].format_map(own[0]))
        forms = ("{suite}", "{operation}", *columns.values())
        cells = ([form.format_map(row) for form in forms] for row in own)
        show(("Suite", "Operation", *columns), cells)
