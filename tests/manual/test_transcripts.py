"""The commands and code of the README and the tutorial work, and print what the pages show."""

import re

import pytest

from tests.manual.pages import README, ROOT, TUTORIAL
from tests.manual.transcript import agrees, follow, steps_of


def hold_to_the_page(steps):
    """A command may exit with another code than 0 only where the page goes on to show it."""
    wrong = [
        f"$ {step.command}\n{step.printed}(exit code {step.code})"
        for step, following in zip(steps, [*(each.command for each in steps[1:]), ""], strict=True)
        if (step.code != 0 and following != "echo $?") or not agrees(step.shown, step.printed)
    ]
    assert not wrong, "the page doesn't show this:\n" + "\n\n".join(wrong)


def test_the_tutorial(tmp_path):
    steps = steps_of(TUTORIAL)
    follow(steps, tmp_path)
    hold_to_the_page(steps)
    used = {step.command.split()[1] for step in steps if step.command.startswith("aerorig ")}
    assert used == {"handshake", "run", "verify", "compare"}


def test_the_readme(tmp_path):
    """The tutorial's test does `make run`, and `make test` is what runs these."""
    run, test, *steps = steps_of(README)
    assert (run.command, test.command) == ("make run", "make test")
    assert any(step.command.startswith("aerorig ") for step in steps)
    follow(steps, tmp_path)
    hold_to_the_page(steps)


def test_make_run_ends_in_the_command_that_stands_in_for_it():
    recipe = re.search(r"^run: .*\n((?:\t.*\n)+)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert recipe[1] == "\t$(BIN)/aerorig run\n"


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        (["a", "...", "d"], "a  \nb\nc\nd\n", True),
        (["a", "d"], "a\nb\nd\n", False),
        (["a"], "a\nb\n", False),
        ([], "a\n", False),
        (["CPU  client 4.22 ms"], "CPU  client 11.30 ms\n", True),
        (
            ["in 3.9 s on the link, 4.0 s with CPU time."],
            "in 3.9 s on the link, 4.1 s with CPU time.",
            True,
        ),
        (
            ["in 3.9 s on the link, 4.0 s with CPU time."],
            "in 3.8 s on the link, 4.0 s with CPU time.",
            False,
        ),
        (["PASSED: 1 passed. Seed 1."], "PASSED: 1 passed. Seed 2.", False),
    ],
)
def test_only_what_really_varies_may_differ(shown, printed, same):
    assert agrees(shown, printed) == same
