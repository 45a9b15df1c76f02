"""MkDocs builds the manual without a warning, into pages that need no network."""

import re
import subprocess
import sys

from tests.manual.pages import MANUAL, ROOT


def test_the_manual_builds_and_loads_nothing_from_other_hosts(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for page in MANUAL:
        html = (tmp_path / page.relative_to(ROOT / "docs")).with_suffix(".html").read_text()
        assert re.findall(r"<(?:script|link|img)\b[^>]*=.?(?:https?:)?//[^>]*", html) == []
        assert "<p>|" not in html, f"a table in {page} lacks the blank line before it"
