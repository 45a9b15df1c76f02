"""Looks at pages in Chromium, on a screen and on paper."""

import html
import json
import os
import re
import subprocess

# A report runs no script, so a page around it takes the measurements.
PROBE = """<pre id="seen"></pre><script>
const found = {{}};
function look(frame) {{
  const page = frame.contentDocument;
  const all = selector => [...page.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  const overlapping = boxes =>
    boxes.filter((a, n) => boxes.slice(0, n).some(b => overlap(a, b))).length;
  const clipped = labels => labels.filter(label => {{
    const [a, b] = [box(label), box(label.ownerSVGElement)];
    return a.left < b.left || a.right > b.right || a.top < b.top || a.bottom > b.bottom;
  }}).length;
  const too_wide = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  found[frame.id] = {measure};
  seen.textContent = JSON.stringify(found);
}}
</script>{frames}"""


def chromium(scratch, *arguments):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync disable-dev-shm-usage"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={scratch}"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def on_a_screen(scratch, measure, *views):
    """Give the value of the script `measure` for each view, which is a file and a width."""
    frames = "".join(
        f'<iframe id="{n}" src="{file.as_uri()}" width="{width}" height="720" onload="look(this)">'
        "</iframe>"
        for n, (file, width) in enumerate(views)
    )
    (probe := scratch / "probe.html").write_text(PROBE.format(measure=measure, frames=frames))
    dom = chromium(
        scratch / "profile", "--allow-file-access-from-files", "--dump-dom", probe.as_uri()
    )
    seen = json.loads(html.unescape(re.search(r'<pre id="seen">(.*?)</pre>', dom, re.DOTALL)[1]))
    return [seen[str(n)] for n in range(len(views))]


def on_paper(scratch, file):
    """Give the text of each A4 page."""
    copy, pdf = scratch / "a4.html", scratch / "a4.pdf"
    copy.write_text(file.read_text().replace("</style>", "@page { size: A4; }</style>", 1))
    chromium(scratch / "profile", "--no-pdf-header-footer", f"--print-to-pdf={pdf}", copy.as_uri())
    done = subprocess.run(["pdftotext", "-layout", pdf, "-"], check=True, capture_output=True)
    return done.stdout.decode().split("\f")[:-1]
