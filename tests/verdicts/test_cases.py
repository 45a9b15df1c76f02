"""Small suites that the first release passed, or showed green, without their having earned it."""

import subprocess
import sys
from pathlib import Path

import pytest
from robot.result import ExecutionResult

from tests.verdicts.outputs import HEAD, run

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("case", "verdict", "tests"),
    [
        ("variant-runs-another-version", "input error", ["input error", "passed"]),
        ("variant-drops-the-set-up", "failed", ["failed", "failed"]),
        ("variant-uses-an-old-session", "input error", ["input error"]),
        ("link-changes-in-a-session", "failed", ["failed", "failed"]),
        ("teardown-skips-a-failure", "failed", ["passed", "failed"]),
        ("suite-teardown-skips", "failed", ["skipped", "failed"]),
        ("misspelt-section", "input error", ["passed"]),
        ("hollow-passes", "failed", ["passed", "failed", "failed", "failed"]),
    ],
)
def test_each_gets_its_right_result(tmp_path, case, verdict, tests):
    ran = run(tmp_path / "out", CASES / f"{case}.robot")

    assert (ran.results["verdict"], list(ran.verdicts.values())) == (verdict, tests)
    verified = [name for name, status in ran.requirements.items() if status == "passed"]
    assert verified == (["HSK-001"] if case == "hollow-passes" else [])
    ran.assert_all_agree()


def test_a_users_requirement_is_not_passed_by_a_shipped_test_with_the_same_tag(tmp_path):
    ran = run(tmp_path / "out", "smoke", "--requirements", CASES / "colliding-ids.csv")

    assert ran.requirements == {"SEC-001": "no test", "CMU-SEC-101": "no test"}
    assert (ran.code, ran.results["cautions"]) == (0, [])


def test_a_fatal_set_up_after_a_suite_that_passed(tmp_path):
    test = "*** Test Cases ***\n{0}\n    [Tags]    id:{0}\n    Should Be True    1\n"
    for name, settings in {
        "a": "",
        "b": "Suite Setup    Fatal Error    no power\n",
        "c": "",
    }.items():
        (tmp_path / f"{name}.robot").write_text(HEAD + settings + test.format(name))
    ran = run(tmp_path / "out", *sorted(tmp_path.glob("*.robot")))

    assert ran.verdicts == {"a": "passed", "b": "failed", "c": "not run"}
    assert "no power" in ran.tests["b"]["message"]
    ran.assert_all_agree()


def test_plain_robot_fails_them_too(tmp_path):
    names = ("hollow-passes", "suite-teardown-skips", "teardown-skips-a-failure")
    command = [sys.executable, "-m", "robot", *(CASES / f"{name}.robot" for name in names)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)

    assert done.returncode == ExecutionResult(tmp_path / "output.xml").return_code == 5
