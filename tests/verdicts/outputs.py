"""Runs the rig in this process, and reads a run's verdicts from each place that shows them."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from robot.result import ExecutionResult
from typer.testing import CliRunner

from aerorig.cli.main import app

HEAD = "*** Settings ***\nLibrary    aerorig.keywords.Aerorig\n"
EXIT_CODES = {"passed": 0, "input error": 2, "bench error": 3}
QUIET = ("skipped", "not applicable", "waived")


@dataclass
class Ran:
    folder: Path
    code: int
    console: str

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text())

    @property
    def tests(self):
        return {test["id"]: test for test in self.results["tests"] if test["selected"]}

    @property
    def verdicts(self):
        return {name: test["verdict"] for name, test in self.tests.items()}

    @property
    def requirements(self):
        return {each["id"]: each["status"] for each in self.results["requirements"]}

    @property
    def trace(self):
        return list(csv.DictReader((self.folder / "trace.csv").read_text("utf-8-sig").splitlines()))

    @property
    def report(self):
        return (self.folder / "report.html").read_text()

    def assert_all_agree(self):
        verdict, verdicts, report = self.results["verdict"], self.verdicts, self.report
        assert self.code == EXIT_CODES.get(verdict, 1)
        assert re.search(rf"^{verdict.upper()}: ", self.console, re.MULTILINE)
        assert f"<strong>{verdict}</strong>" in report

        printed = re.findall(
            r"^ *(?:\d+/\d+|now)  ([A-Z ]+?)  +(\S+)  ", self.console, re.MULTILINE
        )
        assert {name: word.lower() for word, name in printed} == verdicts
        traced = {row["test"]: row["verdict"] for row in self.trace}
        shown = dict(re.findall(r'<h3>(\S+) · .*?<span class="badge \w+">([^<]+)<', report))
        assert verdicts.items() <= traced.items()
        assert verdicts.items() <= shown.items()

        junit = ElementTree.parse(self.folder / "junit.xml").getroot()
        assert (int(junit.get("failures")) + int(junit.get("errors")) > 0) == (verdict != "passed")
        marks = {case.get("name"): [mark.get("type") for mark in case] for case in junit}
        robots = ExecutionResult(self.folder / "output.xml").suite.all_tests
        statuses = {test.name: test.status for test in robots}
        for test in self.tests.values():
            word = test["verdict"]
            assert marks[test["name"]] == ([] if word == "passed" else [word])
            status = "PASS" if word == "passed" else "SKIP" if word in QUIET else "FAIL"
            assert statuses[test["name"]] == status


def run(out, *arguments):
    done = CliRunner().invoke(
        app, ["run", *map(str, arguments), "--out", str(out)], catch_exceptions=False
    )
    return Ran(out, done.exit_code, done.stdout)
