"""A campaign's plots name their points, as Chromium lays the words out."""

import math
import re

from aerorig.campaigns.file import load_campaign
from aerorig.report.campaign_plots import plots
from aerorig.report.campaign_rows import name_configurations
from tests.report.browser import on_a_screen
from tests.report.summaries import configuration, timed

MEASURE = """{
  words: all("text").map(text => text.textContent),
  overlapping: overlapping(all("text").map(box)),
  clipped: clipped(all("text")),
  least_height: Math.min(...all("text").map(text => box(text).height)),
}"""


def plotted(*rows):
    return plots(name_configurations(rows))


def of(wait_s, size=1000, **columns):
    return configuration(timed(wait_s, size=size), **columns)


def test_names_stay_apart_and_inside_the_plot(tmp_path):
    of_kex, of_cert, _ = load_campaign("hamel2023")[0].case
    pairs = [(kex, of_kex["cert"]) for kex in of_kex["kex"]]
    pairs += [(of_cert["kex"], cert) for cert in of_cert["cert"]]
    spread = [of(1.1**n, 900 * n + 1, set_kex=k, set_cert=c) for n, (k, c) in enumerate(pairs)]
    at_one_spot = [of(5, set_kex=kex, set_cert=cert) for kex, cert in pairs]
    wordy = [of(5 + n / 100, label=f"{'WIDE WORDS ' * n}$x_{n}$ <b>") for n in (1, 5, 30)]
    files = [tmp_path / f"{n}.html" for n in range(3)]
    for file, rows in zip(files, (spread, at_one_spot, wordy), strict=True):
        (plot,) = plotted(*rows)
        file.write_bytes(b"<meta charset=utf-8>" + plot.svg[plot.svg.index(b"<svg") :])

    seen = on_a_screen(tmp_path, MEASURE, *((file, 1000) for file in files))

    assert len(pairs) == 33
    assert [(each["overlapping"], each["clipped"]) for each in seen] == [(0, 0)] * 3
    assert min(each["least_height"] for each in seen) >= 11
    for each in seen[:2]:
        names = [words.partition("\xa0·")[0] for words in each["words"] if "\xa0·" in words]
        assert sorted(names) == sorted(f"{kex}, {cert}" for kex, cert in pairs)
    assert "$x_30$ <b>" in " ".join(seen[2]["words"])


def test_a_name_s_line_ends_at_its_own_point():
    times_s = {"c": 30, "a": 10, "d": 40, "b": 20}
    sizes = {"a": 1300, "b": 1100, "c": 1400, "d": 1200}
    (plot,) = plotted(*(of(times_s[name], sizes[name], label=name) for name in times_s))
    svg = plot.svg.decode()
    number = r"([\d.]+)"
    names = {n: float(y) for y, n in re.findall(rf' y="{number}"[^>]*>(\w)\s·', svg)}
    marks = re.findall(rf'<use [^>]* x="{number}" y="{number}" style="fill: #d55e00', svg)
    lines = re.findall(rf'd="M {number} {number} \s*L [^L]*L [\d.]+ {number} \s*" style=', svg)

    def name_at(y):
        return min(names, key=lambda name: abs(names[name] - float(y)))

    starts = {name_at(end): (x, y) for x, y, end in lines if (x, y) in marks}
    assert sorted(starts, key=lambda name: float(starts[name][0])) == ["b", "d", "a", "c"]
    assert sorted(starts, key=lambda name: -float(starts[name][1])) == ["a", "b", "c", "d"]


def test_a_plot_says_what_it_leaves_out_and_what_could_flatter():
    rows = of(1, label="a"), of(2, label="b", best_case="a quiet channel"), of(math.inf, label="c")
    (plot,) = plotted(*rows)

    assert "Left out, since runs failed or were not timed: “c”." in plot.caption
    assert b"vhf: simulated, some best cases, without link set-up" in plot.svg


def test_more_points_than_one_plot_can_name_get_more_plots():
    rows = [of(1 + n, set_kex=f"K{n}", set_poll=poll) for n in range(25) for poll in (False, True)]
    drawn = plotted(*rows)

    assert [plot.caption.partition("link. ")[2] for plot in drawn] == [
        "With poll false.",
        "With poll true.",
    ]
    assert [len(re.findall(rb">K\d+\xc2", plot.svg)) for plot in drawn] == [25, 25]


def test_failed_runs_show_beside_the_points_and_no_cross_hides_another():
    def row(label, loss, failed):
        runs = timed(*[1 + loss] * (6 - failed), *[math.inf] * failed)
        return configuration(runs, label=label, set_loss=loss)

    rows = row("a", 0, 0), row("a", 0.5, 2), row("a", 0.9, 6), row("b", 0, 0), row("b", 0.9, 6)
    sweep, sizes = (plot.svg.decode() for plot in plotted(*rows))
    marks = re.findall(r'href="#m\w+" x="([\d.]+)" y="([\d.]+)"', sweep)
    top = min(float(y) for _, y in marks)

    assert "a (8 of 18 runs failed)" in sweep
    assert "1.50\xa0s (2 of 6 runs failed)" in sizes
    assert len({x for x, y in marks if float(y) == top}) == 2
