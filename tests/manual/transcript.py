"""Follows a page as its reader would: saves its files, and types its commands into one shell."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.manual.pages import tokens

ELISION = "..."
_SAVE_AS = re.compile(r"Save\s+this\s+as\s+`([^`]+)`:$")
_VARIABLE = {
    r"(?m)^(CPU|Peak heap|Peak stack) .*": lambda found: re.sub(r"\d[\d.,]*", "N", found[0]),
    r"[\d.]+ s with CPU time": "N s with CPU time",
    r"(?<=key )[0-9a-f]{16,64}": "KEY",
    r"results/\d{8}-\d{6}": "results/TIME",
    r"Seed \d{2,}": "Seed DRAWN",
    r"(?m)^.*\d+ running, .* to come\.\n": "",  # On a busy PC, a slow test's progress.
}
"""All that may differ from the page. The seeds that a page chooses have one digit."""

# The build is proved in fresh systems, so here `make run` is only the last line of its recipe.
_PRELUDE = 'make() { [ "$*" = run ] && .venv/bin/aerorig run; }'


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)
    printed: str = ""
    code: int | None = None


def steps_of(page):
    """A `console` block has commands and their output. A block after "Save this as" is a file."""
    steps, paragraph = [], ""
    for token in tokens(page):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence" and (file := _SAVE_AS.search(paragraph)):
            steps.append(Step(f"printf %s {shlex.quote(token.content)} > {file[1]}"))
        elif token.type == "fence":
            assert token.info in ("console", "sh"), f"nothing would run this:\n{token.content}"
            for line in token.content.splitlines():
                if token.info == "sh":
                    steps.append(Step(line.partition(" #")[0].strip(), [ELISION]))
                elif line.startswith("$ "):
                    steps.append(Step(line[2:]))
                else:
                    steps[-1].shown.append(line)
    return steps


def follow(steps, home):
    """Start in a checkout that has only the environment, as a user with no keys yet."""
    checkout, kept = home / "checkout", home / "kept"
    checkout.mkdir(), kept.mkdir()
    (checkout / ".venv").symlink_to(sys.prefix)
    script = [_PRELUDE]
    for number, step in enumerate(steps):
        file = shlex.quote(str(kept / str(number)))
        script += [f"{{ {step.command}\n}} > {file} 2>&1", "code=$?", "echo $code", "(exit $code)"]
    # Matplotlib would otherwise list the fonts anew.
    cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    environment = {
        "HOME": str(home),
        "PATH": os.defpath,
        "LANG": "C.UTF-8",
        "XDG_CACHE_HOME": cache,
    }
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=checkout,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    for number, (step, code) in enumerate(zip(steps, done.stdout.split(), strict=True)):
        step.code, step.printed = int(code), (kept / str(number)).read_text()


def agrees(shown, printed):
    lines = _steady("\n".join(shown)).splitlines()
    pattern = "".join("(?:.*\n)*" if each == ELISION else re.escape(each) + "\n" for each in lines)
    return re.fullmatch(pattern, _steady(printed)) is not None


def _steady(text):
    for pattern, replacement in _VARIABLE.items():
        text = re.sub(pattern, replacement, text)
    return "".join(line.rstrip() + "\n" for line in text.splitlines())
