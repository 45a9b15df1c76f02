"""The library with which `self-test` runs the rig on files that have faults put into them."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from robot.api.deco import library
from robot.utils import DotDict

from aerorig.core import shipped
from aerorig.evidence.derive import load_results
from aerorig.evidence.keys import generate_key, load_signing_key
from aerorig.evidence.results import RESULTS_NAME
from aerorig.evidence.seal import seal
from aerorig.report.junit import JUNIT_NAME


@library(scope="SUITE", listener="SELF", auto_keywords=True)
class SeededRuns:
    """Runs ``aerorig`` in loopback, in a scratch copy of ``fixtures/seeded``, with scratch keys."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self._folder = Path(self._scratch.name)
        self._runs: dict[tuple[str, ...], dict[str, Any]] = {}
        shutil.copytree(shipped.FIXTURES / "seeded", self._folder, dirs_exist_ok=True)

    def run_aerorig(self, *arguments: str) -> dict[str, Any]:
        """Returns the command's exit ``code`` and its ``output``."""
        done = subprocess.run(
            [sys.executable, "-c", "from aerorig.cli.main import main; main()", *arguments],
            cwd=self._folder,
            env=os.environ | {"XDG_CONFIG_HOME": str(self._folder / "config")},
            capture_output=True,
            text=True,
        )
        if "Traceback" in done.stderr:  # Python's own exit code would pass for a refusal.
            raise AssertionError(done.stderr)
        fields: dict[str, Any] = DotDict(code=done.returncode, output=done.stdout + done.stderr)
        return fields

    def seeded_run(self, *arguments: str) -> dict[str, Any]:
        """Does ``aerorig run``, once for the same arguments.

        Also returns the bundle's ``folder``, ``verdict``, ``tests``, ``requirements`` and
        ``junit_failures``.
        """
        if arguments not in self._runs:
            folder = self._folder / f"run-{len(self._runs)}"
            done = self.run_aerorig("run", *arguments, "--out", folder.name)
            if not (folder / RESULTS_NAME).exists():
                raise AssertionError(f"the seeded run left no results: {done['output']}")
            results = load_results(folder)
            self._runs[arguments] = DotDict(
                done,
                folder=folder.name,
                verdict=results.verdict,
                tests={t.id: {"verdict": t.verdict, "message": t.message} for t in results.tests},
                requirements={each.id: each.status for each in results.requirements},
                junit_failures=len(ElementTree.parse(folder / JUNIT_NAME).findall(".//failure")),
            )
        return self._runs[arguments]

    def forge_a_pass(self, folder: str) -> str:
        """Copies a bundle, changes its verdict, and signs it with a new key. Returns the copy."""
        copy = Path(shutil.copytree(self._folder / folder, self._folder / f"{folder}-forged"))
        results = load_results(copy).model_copy(update={"verdict": "passed"})
        (copy / RESULTS_NAME).write_text(results.model_dump_json(), "utf-8")
        generate_key(key := self._folder / f"{folder}-forger")
        seal(copy, load_signing_key(key))
        return copy.name

    def _close(self) -> None:
        self._scratch.cleanup()
