"""In a run of 2,000 tests, the few that did not pass are easy to find, and none is lost."""

import re
from collections import Counter

import pytest

from aerorig.report.bundle import write_derived
from tests.report.browser import on_a_screen, on_paper
from tests.report.large_runs import SUITE, multiply
from tests.verdicts.outputs import run

pytestmark = pytest.mark.xdist_group("large run")

TROUBLES = {
    "SLOW": ("failed", "but should be at most 1 s", (137, 802, 1213, 1777, 1990)),
    "BENCH": ("bench error", "ZeroDivisionError", (333, 1420)),
    "KNOWN": ("known failure", "PR-17", (905, 1650)),
    "SKIP": ("skipped", "no analyser is attached", (20, 640, 1500)),
}
WORST_FIRST = [(f"T-{n:04}", *rest) for *rest, numbers in TROUBLES.values() for n in numbers]


@pytest.fixture(scope="module")
def report_of(tmp_path_factory):
    home = tmp_path_factory.mktemp("large")
    (home / "few.robot").write_text(SUITE)
    run(home / "few", home / "few.robot", "--seed", 1)

    def report_of(name, originals):
        folder = multiply(home / "few/events.jsonl", originals, home / name)
        write_derived(folder, folder)
        return folder / "report.html"

    return report_of


@pytest.fixture(scope="module")
def report(report_of):
    originals = {n: "SUM" if n % 200 else "HANDSHAKE" for n in range(1, 2001)}
    originals |= {n: name for name, (*_, numbers) in TROUBLES.items() for n in numbers}
    return report_of("scattered", originals.values())


def shown_in_full(page):
    return re.findall(r'<h3>(\S+) · .*?<span class="badge \w+">([^<]+)<', page.read_text())


def test_each_test_is_shown_in_full_on_one_small_page(report):
    further = list(report.parent.glob("report-tests-*.html"))
    shown = [each for page in further for each in shown_in_full(page)]

    assert sorted(name for name, _ in shown) == [f"T-{n:04}" for n in range(1, 2001)]
    assert Counter(verdict for _, verdict in shown)["passed"] == 1988
    assert sum(page.read_text().count('<figure class="ladder"') for page in further) == 15
    assert shown_in_full(report) == [(name, verdict) for name, verdict, _ in WORST_FIRST]
    assert report.stat().st_size < 300_000
    for page in further:
        assert page.stat().st_size < 1_000_000
        assert 'The whole run: <span class="badge bad">bench error' in page.read_text()
        assert "Not real hardware: VHF link" in page.read_text()


def test_every_link_arrives_at_what_it_names(report):
    pages = {page.name: page.read_text() for page in report.parent.glob("*.html")}
    places = {
        name: dict(re.findall(r'id="([^"]+)"(?=>\s*<h3>(\S+)|)', text))
        for name, text in pages.items()
    }
    links = [
        (file or name, anchor, words)
        for name, text in pages.items()
        for file, anchor, words in re.findall(r'href="([^"#]*)#([^"]+)">([^<]*)', text)
    ]

    assert len(links) > 4000
    assert [link for link in links if link[1] not in places[link[0]]] == []
    assert all(places[file][anchor] == words for file, anchor, words in links if words[:2] == "T-")


def test_the_failures_and_their_reasons_are_on_the_first_screen(report, tmp_path):
    measure = """{too_wide, rows: all("#not-passed tbody tr")
      .filter(row => box(row).bottom < frame.height).map(row => row.innerText)}"""
    laptop, phone = on_a_screen(tmp_path, measure, (report, 1280), (report, 380))

    for row, words in zip(laptop["rows"], WORST_FIRST, strict=True):
        assert all(each in row for each in words)
    assert not laptop["too_wide"]
    assert not phone["too_wide"]


def test_they_are_on_the_first_sheet_of_a_short_print(report, tmp_path):
    pages = on_paper(tmp_path, report)

    assert all(each in pages[0] for words in WORST_FIRST for each in words)
    assert len(pages) < 20


def test_one_failure_is_not_lost_among_many_tests_with_one_other_reason(report_of):
    text = report_of("skipping", ["SKIP"] * 500 + ["SLOW"]).read_text()
    _, failure, skips = (
        text.partition('id="not-passed"')[2].partition("</table>")[0].split("<tr")[1:]
    )

    assert "T-0501" in failure
    assert "500 tests" in skips
    assert len(re.findall("T-0", skips)) == 500
    assert "59 of the 501 tests that did not pass, in full" in text
