"""Suites drawn from Robot's control structures get the verdicts that they have earned.

The truth owes nothing to the rig's listener, nor to a model of Robot: each step leaves a mark when
Robot evaluates its arguments, and the rules of docs/tasks/suites.md are applied to the marks.
"""

import itertools
from dataclasses import dataclass, field
from random import Random

import pytest

from tests.verdicts.outputs import HEAD, run

MARKS = set()
LEAVES = {
    "holds": ("Should Be True    {true}", 10),
    "rig holds": ("Forward Secrecy Should Be    {true}", 10),
    "breaks": ("Should Not Be True    {true}", 0.5),
    "rig breaks": ("Measurement Should Be At Most    link_s    ${{{{-{mark}}}}}", 0.5),
    "log": ("Log    {true}", 4),
    "fail": ("Fail    {true}", 0.5),
    "error": ("Evaluate    {true} / 0", 2),
    "skip": ("Skip    {true}", 1),
    "pass": ("Pass Execution    {true}", 1),
    "fatal": ("Fatal Error    {true}", 0.15),
}
CHECKS = ("holds", "rig holds", "breaks", "rig breaks")
WRAPPERS = {
    "call": "",
    "ignore": "Run Keyword And Ignore Error    ",
    "go on": "Run Keyword And Continue On Failure    ",
}


def mark(number):
    MARKS.add(number)
    return True


@dataclass
class Step:
    number: int
    kind: str
    parts: dict = field(default_factory=dict)
    choice: int = 0

    @property
    def ran(self):
        return self.number in MARKS

    def __iter__(self):
        yield self
        for step in itertools.chain(*self.parts.values()):
            yield from step


class Author:
    def __init__(self, seed):
        self.random, self.numbers, self.keywords = Random(seed), itertools.count(1), []

    def body(self, depth):
        """It starts with a step whose mark shows that it was entered."""
        steps = [self.step(depth) for _ in range(self.random.randint(0, 2))]
        return [Step(next(self.numbers), "log"), *steps]

    def step(self, depth):
        random = self.random
        if depth == 0 or random.random() < 0.55:
            (kind,) = random.choices(list(LEAVES), [weight for _, weight in LEAVES.values()])
            return Step(next(self.numbers), kind)
        kind = random.choice(["if", "for", "while", "try", "group", *WRAPPERS])
        optional = {
            "if": ["ELSE"],
            "try": ["EXCEPT", "FINALLY"],
            "call": ["teardown", "after RETURN"],
        }
        names = [name for name in optional.get(kind, ()) if random.random() < 0.4]
        names = ["body", *(names or (["EXCEPT"] if kind == "try" else []))]
        parts = {name: self.body(depth - 1) for name in names}
        return Step(next(self.numbers), kind, parts, random.choice([0, 1, 1, 1, 2]))

    def call(self, depth):
        return Step(next(self.numbers), "call", {"body": self.body(depth)})

    def lines(self, steps):
        return [f"    {line}" for step in steps for line in self.write(step)]

    def write(self, step):
        if step.kind in LEAVES:
            call = f"__import__('sys').modules['{__name__}'].mark({step.number})"
            return [LEAVES[step.kind][0].format(true=f"${{{{{call}}}}}", mark=call)]
        if step.kind in WRAPPERS:
            lines = [f"Step {step.number}", *self.lines(step.parts["body"])]
            if "after RETURN" in step.parts:
                lines += ["    RETURN", *self.lines(step.parts["after RETURN"])]
            if "teardown" in step.parts:
                inner = Step(-step.number, "call", {"body": step.parts["teardown"]})
                lines.append(f"    [Teardown]    {self.write(inner)[0]}")
            self.keywords += lines
            return [WRAPPERS[step.kind] + lines[0]]
        head = {
            "if": f"IF    {step.choice}",
            "for": f"FOR    ${{_}}    IN RANGE    {step.choice}",
            "while": f"WHILE    {step.choice}    limit=2    on_limit=pass",
            "try": "TRY",
            "group": "GROUP    steps",
        }[step.kind]
        lines = []
        for name, steps in step.parts.items():
            lines += [head if name == "body" else name, *self.lines(steps)]
        return [*lines, "END"]


def any_ran(steps, *kinds):
    return any(each.ran and each.kind in kinds for step in steps for each in step)


def uncaught(steps):
    """Say whether there was an error that nothing caught."""
    for step in steps:
        parts = dict(step.parts)
        stopped = any_ran([step], "skip", "pass", "fatal")
        if (step.kind == "ignore" and not stopped) or (
            "EXCEPT" in parts and parts["EXCEPT"][0].ran
        ):
            del parts["body"]
        if (step.kind == "error" and step.ran) or any(map(uncaught, parts.values())):
            return True
    return False


def missed(steps):
    """Say whether a check never ran, other than in a branch that it needn't."""
    for step in steps:
        parts = {name: each for name, each in step.parts.items() if name != "EXCEPT" or each[0].ran}
        if step.kind == "if" and any_ran([step], *CHECKS):
            parts = {name: each for name, each in parts.items() if each[0].ran}
        if (step.kind in CHECKS and not step.ran) or any(map(missed, parts.values())):
            return True
    return False


def failed(steps):
    return any_ran(steps, "breaks", "rig breaks", "fail", "fatal") or uncaught(steps)


def setback(steps):
    """Of a suite's set-up or teardown."""
    if not any_ran(steps, "log"):
        return None
    skipped = any_ran(steps, "skip")
    return "failed" if failed(steps) or (missed(steps) and not skipped) else skipped and "skipped"


def truth(test, suite):
    steps, teardown = test["setup"] + test["body"], test["teardown"]
    if before := setback(suite["setup"]):
        return before
    if not any_ran(steps, "log"):
        return "not run"
    if failed(steps + teardown):
        return "failed"
    if any_ran(steps, "skip"):
        return "skipped"
    skipped = any_ran(teardown, "skip")
    if (
        missed(steps)
        or (missed(teardown) and not skipped)
        or not any_ran(steps + teardown, *CHECKS)
    ):
        return "failed"
    return "skipped" if skipped else setback(suite["teardown"]) or "passed"


def write_suite(author, path):
    random = author.random

    def fixtures(chance):
        return {
            n: [author.call(1)] if random.random() < chance else [] for n in ("setup", "teardown")
        }

    suite, tests, author.keywords = fixtures(0.25), {}, []
    lines = [HEAD, *(f"Suite {n}    {author.write(s[0])[0]}" for n, s in suite.items() if s)]
    lines.append("*** Test Cases ***")
    for _ in range(random.choice([1, 1, 2, 12])):
        name = f"T{next(author.numbers)}"
        tests[name] = test = fixtures(0.3) | {"body": author.body(3) + author.body(2)}
        tag = random.choice(["plain"] * 4 + ["robot:skip-on-failure", "robot:continue-on-failure"])
        lines += [name, f"    [Tags]    id:{name}    req:HSK-001    {tag}"]
        lines += (f"    [{n}]    {author.write(test[n][0])[0]}" for n in suite if test[n])
        lines += author.lines(test["body"])
    path.write_text("\n".join([*lines, "*** Keywords ***", *author.keywords, ""]))
    return suite, tests


@pytest.mark.parametrize(
    "seed", [*range(30), *(pytest.param(n, marks=pytest.mark.long) for n in range(30, 300))]
)
def test_every_output_agrees_with_the_truth(tmp_path, seed):
    author, folder = Author(seed), tmp_path / "suites"
    folder.mkdir()
    shake = "Suite Setup    Run Keywords    Use Link    packet    AND    Attempt Handshake\n"
    (folder / "__init__.robot").write_text(HEAD + shake)
    suites = [write_suite(author, folder / f"{name}.robot") for name in "ab"[: 1 + seed % 2]]
    MARKS.clear()
    ran = run(tmp_path / "out", folder, "--seed", seed)

    expected = {name: truth(test, suite) for suite, tests in suites for name, test in tests.items()}
    assert ran.verdicts == expected
    found = {*expected.values(), *(setback(suite["teardown"]) or "passed" for suite, _ in suites)}
    verdict = "failed" if "failed" in found else "passed" if found == {"passed"} else "incomplete"
    assert ran.results["verdict"] == verdict
    assert (ran.requirements["HSK-001"] == "passed") == (set(expected.values()) == {"passed"})
    ran.assert_all_agree()
