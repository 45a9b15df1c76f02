import html
import json
import os
import re
import subprocess

import pytest

from aerorig.evidence.derive import load_results
from tests.evidence.running import MARKUP

pytestmark = pytest.mark.xdist_group("bundles")

# The report runs no script, so a page around it takes the measurements.
PROBE = """<iframe src="{url}" width="760" onload="look(this.contentDocument)"></iframe>
<pre id="seen"></pre><script>
function look(page) {{
  const all = selector => [...page.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const labels = all("svg tspan").map(box);
  seen.textContent = JSON.stringify({{
    title: page.title,
    text: page.body.innerText,
    active: all("script, img, iframe, link, object, [onerror]").length,
    fetched: page.defaultView.performance.getEntriesByType("resource").length,
    broken_links: all("a").filter(a => !page.getElementById(a.hash.slice(1))).length,
    order: ["verdict", "ran-on", "trace", "measurements", "tests", "configuration"]
      .map(id => box(page.getElementById(id)).top),
    too_wide: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    ladders: all("figure.ladder").map(f => [f.querySelectorAll(".flight").length,
      f.querySelectorAll(".burst").length, f.querySelectorAll(".burst.lost").length]),
    constellations: all(".points").map(points => box(points).width),
    overlapping: labels.filter((a, n) => labels.slice(0, n).some(b => overlap(a, b))).length,
    clipped: all("svg tspan").filter(label => {{
      const [a, b] = [box(label), box(label.ownerSVGElement)];
      return a.left < b.left || a.right > b.right || a.bottom > b.bottom;
    }}).length,
  }});
}}
</script>"""


def chromium(scratch, *arguments):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={scratch}"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_report_on_a_screen(mixed, tmp_path):
    report, probe = tmp_path / "alone.html", tmp_path / "probe.html"
    report.write_bytes((mixed.folder / "report.html").read_bytes())
    probe.write_text(PROBE.format(url=report.name))
    dom = chromium(
        tmp_path / "profile", "--allow-file-access-from-files", "--dump-dom", probe.as_uri()
    )
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom, re.DOTALL)[1]))

    assert seen["title"].startswith("Aerorig: failed")
    opening = seen["text"].partition("Trace matrix")[0]
    for words in (
        "FAILED",
        "Not real hardware: VHF link",
        "Signing key",
        "T-6 was attempted 2 times",
    ):
        assert words in opening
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
    pdf = tmp_path / "report.pdf"
    url = (mixed.folder / "report.html").as_uri()
    chromium(tmp_path / "profile", "--no-pdf-header-footer", f"--print-to-pdf={pdf}", url)
    text = subprocess.run(
        ["pdftotext", pdf, "-"], check=True, capture_output=True, text=True
    ).stdout
    pages = text.split("\f")[:-1]

    assert "FAILED" in pages[0]
    assert "simulated" in pages[0]
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert text.count("Aircraft (client)") == 7
    assert "Constellation" in text
