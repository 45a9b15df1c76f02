"""The soak holds a handshake's own memory. This holds the campaign's, so one real row stands in."""

import subprocess
import sys

import pytest

PROGRAM = """
import resource, sys
from aerorig.cli.main import app
from aerorig.campaigns import workers

real, rows = workers._run, []

def repeat(bench, job):
    rows.extend([] if rows else [real(bench, job)])
    setup = job.configuration
    times_s = dict.fromkeys(("link_s", "total_s", "wait_s"), setup.seed / 7)
    return rows[0] | {"seed": setup.seed} | times_s

workers._run = repeat
app(sys.argv[1:], standalone_mode=False)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.long
def test_memory_is_flat_from_a_thousand_runs_to_a_hundred_thousand(tmp_path):
    (tmp_path / "mine.toml").write_text("seed = 1\n[matrix]\nlink = 'packet'")
    peaks_kb = []
    for runs in (1000, 100_000):
        options = f"campaign mine.toml --workers 1 --runs {runs} --out {runs}".split()
        printed = subprocess.check_output([sys.executable, "-c", PROGRAM, *options], cwd=tmp_path)
        peaks_kb.append(int(printed.split()[-1]))
        with (tmp_path / str(runs) / "runs.csv").open() as table:
            assert sum(1 for _ in table) == 1 + runs

    print(f"Peak memory: {peaks_kb} kB")
    assert peaks_kb[1] < 1.1 * peaks_kb[0]
