import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from aerorig.evidence.keys import generate_key
from tests.evidence.running import HEAD, MIXED, command

CATALOGUE = """id;text
R-1;=HYPERLINK("x") <img src=x onerror=alert(1)> shall hold
R-2;The link shall survive noise.
R-3;Nobody tests this.
R-4;This one is skipped.
"""


@dataclass
class Bundle:
    folder: Path
    code: int

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text())

    def test(self, name):
        return next(test for test in self.results["tests"] if test["id"] == name)

    def copy(self, to):
        return Path(shutil.copytree(self.folder, to))


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The signed smoke suite, beside its key `lab`."""
    home = tmp_path_factory.mktemp("smoke")
    generate_key(home / "lab")
    done = command(home, "run", "smoke", "--seed", "1", "--sign-key", "lab", "--out", "out")
    assert done.returncode == 0, done.stdout + done.stderr
    return Bundle(home / "out", done.returncode)


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A user's own suite, profile, resource and catalogue, with tests that end in every way."""
    home = tmp_path_factory.mktemp("mixed")
    for name in ("suites", "common"):
        (home / name).mkdir()
    (home / "suites/mine.robot").write_text(f"{HEAD}Resource    ../common/steps.resource\n{MIXED}")
    (home / "common/steps.resource").write_text("*** Keywords ***\nBe Quiet\n    No Operation\n")
    (home / "old.toml").write_text('dtls = "1.2"\nkex = "P-256"\n')
    (home / "needs.csv").write_text(CATALOGUE)
    options = ("--requirements", "needs.csv", "--exclude", "later", "--retries", "1", "--seed", "3")
    done = command(home, "run", "suites", *options, "--out", "out")
    return Bundle(home / "out", done.returncode)
