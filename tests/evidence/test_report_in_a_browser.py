import pytest

from aerorig.evidence.derive import load_results
from tests.evidence.running import MARKUP
from tests.report.browser import on_a_screen, on_paper

pytestmark = pytest.mark.xdist_group("bundles")

MEASURE = """{
  title: page.title,
  text: page.body.innerText,
  active: all("script, img, iframe, link, object, [onerror]").length,
  fetched: page.defaultView.performance.getEntriesByType("resource").length,
  broken_links: all("a").filter(a => !page.getElementById(a.hash.slice(1))).length,
  order: ["verdict", "not-passed", "ran-on", "trace", "measurements", "tests", "configuration"]
    .map(id => box(page.getElementById(id)).top),
  too_wide,
  ladders: all("figure.ladder").map(f => [f.querySelectorAll(".flight").length,
    f.querySelectorAll(".burst").length, f.querySelectorAll(".burst.lost").length]),
  constellations: all(".points").map(points => box(points).width),
  overlapping: overlapping(all("svg tspan").map(box)),
  clipped: clipped(all("svg tspan")),
}"""


def test_the_report_on_a_screen(mixed, tmp_path):
    report = tmp_path / "alone.html"
    report.write_bytes((mixed.folder / "report.html").read_bytes())
    seen, on_a_phone = on_a_screen(tmp_path, MEASURE, (report, 760), (report, 380))

    assert not on_a_phone["too_wide"]
    assert seen["title"].startswith("Aerorig: failed")
    opening = seen["text"].partition("Trace matrix")[0]
    for words in (
        "FAILED",
        "Not real hardware: VHF link",
        "Signing key",
        "T-6 was attempted 2 times",
    ):
        assert words in opening
    assert "changed: carrier_offset_hz = 300" in seen["text"]
    assert ("SNR 10\xa0dB" in seen["text"], "snr_db = " in seen["text"]) == (True, False)
    assert seen["order"] == sorted(seen["order"])
    assert f"Purpose {MARKUP}" in seen["text"]
    assert "<img src=x onerror=alert(1)> shall hold" in seen["text"]
    faults = ("active", "fetched", "broken_links", "too_wide", "overlapping", "clipped")
    assert [name for name in faults if seen[name]] == []

    clean, noisy, *_ = seen["ladders"]
    assert len(seen["ladders"]) == len([*load_results(mixed.folder).handshakes]) == 7
    assert (clean[0], clean[2]) == (7, 0)  # DTLS 1.2's four flights, and three messages
    assert clean[1] >= 2
    assert noisy[2] >= 1
    assert len(seen["constellations"]) >= 4  # both attempts of the noisy test, and of the slow one
    assert min(seen["constellations"]) > 50


def test_the_report_on_paper(mixed, tmp_path):
    pages = on_paper(tmp_path, mixed.folder / "report.html")
    text = "".join(pages)

    assert "FAILED" in pages[0]
    assert "simulated" in pages[0]
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert all("The run's verdict: failed" in page for page in pages)
    assert text.count("Aircraft (client)") == 7
    assert "Constellation" in text
