"""The plots of one airspace."""

import itertools
import math
from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter, NullFormatter, PercentFormatter

from aerorig.air.tracks import Place
from aerorig.analysis.airspace.times import Times
from aerorig.events import Limits
from aerorig.report.airspace.history import MOST_ON_THE_MAP, STEPS, History
from aerorig.report.figures import Plot, as_plot, new_plot, plot_style

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7f7f7f", "#8c564b", "#bcbd22")
BAD = "#b3261e"
_DASHES = ("-", "--", ":", "-.")
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def colours(history: History) -> dict[str, str]:
    """Give each ground station's, and that of each link that has none."""
    names = [*(each.name for each in history.started.stations), *history.started.stated["links"]]
    return dict(zip(names, itertools.cycle(COLOURS)))


def through_the_run(history: History) -> Iterator[Plot]:
    with plot_style():
        if history.started.stations:
            yield _channel_use(history)
        if history.started.budgets:
            yield _transaction_times(history, next(iter(history.started.budgets.values())))
        if history.result.dtls:
            yield _sessions(history)


def against_budgets(history: History) -> Iterator[Plot]:
    with plot_style():
        for name, limits in history.started.budgets.items():
            if times := history.tally.by_budget[name]:
                yield _distribution(times, limits)


def _over_time(history: History, label: str) -> tuple[Axes, list[float]]:
    plot, step_min = new_plot(), history.step_s / 60
    plot.set(xlabel="minutes", ylabel=label, xlim=(0, STEPS * step_min))
    if history.restart_s is not None:
        at_min = (history.restart_s - history.started.counted_s[0]) / 60
        plot.axvline(at_min, color="black", linestyle=":", label="the server restarts")
    return plot, [step * step_min for step in range(STEPS + 1)]


def _channel_use(history: History) -> Plot:
    plot, edges = _over_time(history, "time with a burst on the air")
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(_DASHES))
    for name, (colour, dashes) in zip(history.result.channels, styles, strict=False):
        shares = [history.busy_s[name][step] / history.step_s for step in range(STEPS)]
        plot.stairs(shares, edges, label=name, color=colour, ls=dashes, baseline=None, lw=1.4)
    plot.set_ylim(0, 1)
    plot.yaxis.set_major_formatter(PercentFormatter(1))
    return as_plot(plot, "Channel use, anywhere in the airspace.")


def _transaction_times(history: History, limits: Limits) -> Plot:
    plot, edges = _over_time(history, "seconds")
    middles = [(a + b) / 2 for a, b in itertools.pairwise(edges)]
    finite_s = [s for each in history.times.values() for s in each.counts if s < math.inf]
    top_s = 1.5 * max([limits.expiry_s, *finite_s])
    lines = (0.5, "median", ".-"), (0.95, "95th percentile", "^-")
    for (fraction, label, style), colour in zip(lines, COLOURS, strict=False):
        times_s = (history.times[step].percentile(fraction) for step in range(STEPS))
        shown_s = [math.nan if each is None else min(each, top_s) for each in times_s]
        plot.plot(middles, shown_s, style, color=colour, label=label, linewidth=1, markersize=3.5)
    if never := [at for step, at in enumerate(middles) if history.times[step].counts[math.inf]]:
        plot.plot(never, [top_s] * len(never), "x", color=BAD, label="some never ended")
    plot.axhline(limits.nominal_s, color=BAD, linestyle="--", label="limit for 95 %", linewidth=1)
    _logarithmic(plot, "y")
    return as_plot(plot, f"{limits.title}: the times of the transactions that began in each step.")


def _sessions(history: History) -> Plot:
    plot, edges = _over_time(history, "aircraft with a session")
    known = [(step, share) for step, share in sorted(history.with_session.items()) if step < STEPS]
    shares = [
        next((share for at, share in reversed(known) if at <= step), 1) for step in range(STEPS)
    ]
    plot.stairs(shares, edges, color=COLOURS[0], baseline=None, linewidth=1.4)
    plot.set_ylim(0, 1.02)
    plot.yaxis.set_major_formatter(PercentFormatter(1))
    return as_plot(
        plot, "The lowest share of aircraft in service that had a session, in each step."
    )


def _distribution(times: Times, limits: Limits) -> Plot:
    plot, total = new_plot(), len(times)
    ended_s = [each for each in sorted(times.counts) if each < math.inf]
    done = itertools.accumulate(times.counts[each] for each in ended_s)
    floor = min(0.5 / total, (1 - limits.expiry_share) / 2)
    longer = [1.0, *(max(1 - each / total, floor / 2) for each in done)]
    first_s, last_s = min([limits.nominal_s / 10, *ended_s]), 2 * max([limits.expiry_s, *ended_s])
    steps_s = [max(each, 0.001) for each in (first_s, *ended_s, last_s)]
    plot.step(steps_s, [*longer, longer[-1]], where="post", color=COLOURS[0], label="this run")
    corners_s = [limits.nominal_s, limits.expiry_s, last_s]
    allowed = [0.05, 1 - limits.expiry_share, 1 - limits.expiry_share]
    plot.fill_between(
        corners_s, allowed, 1, step="post", color=BAD, alpha=0.15, label="over the budget"
    )
    plot.set(xlabel="seconds", ylabel="transactions that took longer")
    _logarithmic(plot, "x")
    plot.set(yscale="log", ylim=(floor, 1), xlim=(steps_s[0], last_s))
    plot.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    return as_plot(plot, f"{limits.title}: all {total:,} transactions.")


def _logarithmic(plot: Axes, name: str) -> None:
    plot.set(**{f"{name}scale": "log"})
    axis = plot.xaxis if name == "x" else plot.yaxis
    axis.set_major_formatter(_PLAIN)
    axis.set_minor_formatter(NullFormatter())


def the_map(history: History) -> Plot:
    stations = [Place(each.latitude, each.longitude) for each in history.started.stations]
    places = [*stations, *(place for _, line in history.lines for place in line)] or [Place(0, 0)]
    near = places[0].longitude

    def points(line: Sequence[Place]) -> list[tuple[float, float]]:
        """Longitudes run on past the date line."""
        return [((p.longitude - near + 180) % 360 - 180 + near, p.latitude) for p in line]

    with plot_style():
        plot, colour_of = new_plot((8.2, 5)), colours(history)
        for name in dict.fromkeys(name for name, _ in history.lines):
            lines = [points(line) for each, line in history.lines if each == name]
            label = f"on {name}" if len(colour_of) <= 2 * len(COLOURS) else None
            plot.add_collection(
                LineCollection(lines, colors=colour_of[name], linewidths=1, alpha=0.7, label=label)
            )
        for marked, marker, colour, label in (
            (history.handoffs, ".", "black", "handoff or move"),
            (history.misses, "x", BAD, "missed transaction"),
        ):
            if marked:
                xs, ys = zip(*points(marked), strict=True)
                plot.plot(xs, ys, marker, color=colour, label=label, markersize=5)
        sites: dict[tuple[float, float], list[str]] = {}
        for each, point in zip(history.started.stations, points(stations), strict=True):
            plot.plot(*point, "^", color=colour_of[each.name], markersize=11, markeredgecolor="k")
            sites.setdefault(point, []).append(each.name)
        for point, names in sites.items():
            box = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1}
            words = "\n".join(names)
            plot.annotate(words, point, (9, 6), textcoords="offset points", bbox=box)
        middle = (min(p.latitude for p in places) + max(p.latitude for p in places)) / 2
        plot.autoscale()
        plot.margins(0.1)
        plot.set_aspect(1 / max(math.cos(math.radians(middle)), 0.1), adjustable="datalim")
        plot.set(xlabel="longitude", ylabel="latitude")
        caption = f"Tracks by the station in use, for up to {MOST_ON_THE_MAP} flights."
        return as_plot(plot, caption, is_wide=True)
