"""`aerorig study farooq2023`"""

from collections.abc import Sequence
from typing import Any

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common, timing_options
from aerorig.cli.study.view import figure, show, spread, this_pc
from aerorig.evidence.published import FAROOQ_LINUX
from aerorig.scenarios import primitives
from aerorig.scenarios.studies import farooq2023 as study


def farooq2023(
    names: timing_options.StudiedNames = None,
    seconds: timing_options.Seconds = 3.0,
    as_json: common.JsonOption = False,
) -> None:
    """Time BIKE and Classic McEliece on this PC, with and without its vector instructions."""
    rows = []
    with Bench(load_bench(None)) as rig, study.portable_agent() as portable:
        usual = rig.certificate_agent
        chosen = primitives.select(usual, names or FAROOQ_LINUX.algorithms, hybrids=True)
        for algorithm in common.with_progress(chosen, "Timing"):
            for row in study.rows(usual, portable, algorithm, seconds):
                rows.append(row)
                if as_json:
                    common.print_json(row)
    if not as_json:
        _show(rows)


def _show(rows: Sequence[dict[str, Any]]) -> None:
    vector = rows[0]["vector"]
    counter_ghz = vector["mean_ticks"] / vector["mean_wall_us"] / 1000
    print(
        f"On this PC: {this_pc()}. Each operation ran for {rows[0]['seconds']:g} s with each kind "
        f"of code, in {study.TURNS} turns.\nFigures are means ± deviations, and times are CPU "
        "time. Ticks are the time-stamp counter's, and not the core's cycles: "
        f"it runs at {counter_ghz:.1f} GHz here, and at 3.1 GHz in the paper.\n"
        f"Published: {FAROOQ_LINUX.source}, on a {FAROOQ_LINUX.hardware} with liboqs 0.7.2."
    )
    titles = (
        *("Algorithm", "Operation", "Calls", "Vector, µs", "Published,\nLinux, µs"),
        *("Vector,\n1,000 ticks", "Published,\n1,000 cycles", "Calls", "Portable, µs"),
        *("Portable\n÷ vector", "Published:\nWindows\n÷ Linux", "Notes"),
    )
    show(titles, map(_cells, rows))


def _cells(row: dict[str, Any]) -> list[str]:
    vector, portable, linux = row["vector"], row["portable"], row["published_linux"] or {}
    return [
        row["algorithm"],
        row["operation"],
        f"{vector['iterations']:,}",
        spread(vector["mean_cpu_us"], vector["stdev_cpu_us"]),
        spread(linux.get("mean_us"), linux.get("population_stdev_us")),
        spread(vector["mean_ticks"], vector["stdev_ticks"], 0.001),
        spread(linux.get("mean_cycles"), linux.get("population_stdev_cycles"), 0.001),
        f"{portable['iterations']:,}",
        spread(portable["mean_cpu_us"], portable["stdev_cpu_us"]),
        figure(row["ratio"]),
        figure(row["published_ratio"]),
        "; ".join(row["notes"]),
    ]
