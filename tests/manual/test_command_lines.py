"""Every `aerorig …` line that the manual shows has a command and options that exist."""

import re
import shlex

import pytest

from aerorig.cli.commands import COMMANDS, load
from tests.manual.pages import MANUAL, README, ROOT, inline, name, tokens

PAGES = [page for page in (README, *MANUAL) if page != ROOT / "docs/reference/commands.md"]
_START = re.compile(r"(?:^|\$ |[|;&] +|/bin/|unshare -\w+ )aerorig +(?=[a-z-])")


def command_lines(page):
    """Give each with whether it is whole. One within a sentence may leave arguments out."""
    blocks = [each.content for each in tokens(page) if each.type in ("fence", "code_block")]
    texts = [(line.strip(), True) for b in blocks for line in b.replace("\\\n", " ").splitlines()]
    texts += [(each.content, False) for each in inline(page) if each.type == "code_inline"]
    return [(text[at.end() :], whole) for text, whole in texts for at in _START.finditer(text)]


def words_of(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for word in lexer:
        if word and set(word) <= set(lexer.punctuation_chars):
            return
        yield word


def fault_of(line, whole):
    first, *words = words_of(line)
    if first in ("--help", "--version"):
        return None
    if first not in COMMANDS:
        return f"there is no command {first}"
    command = load(first)
    if hasattr(command, "commands") and (words or whole):
        if not words or words[0] not in command.commands:
            return f"{first} has no such command"
        command = command.commands[words.pop(0)]
    if whole and not {"…", "--help"} & set(words):
        try:
            command.make_context(first, words)
        except Exception as error:  # Typer doesn't export the base of its usage errors.
            return repr(error)
    known = {"--help", *(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))}
    flags = (word.partition("=")[0] for word in words if word.startswith("--"))
    return next((f"there is no option {flag}" for flag in flags if flag not in known), None)


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)], ids=name)
def test_a_pages_command_lines_parse(page):
    faults = {line: fault_of(line, whole) for line, whole in command_lines(page)}
    assert {line: fault for line, fault in faults.items() if fault} == {}


@pytest.mark.parametrize(
    "line",
    [
        "handshak",
        "handshake --kem X25519",
        "handshake --runs many",
        "handshake extra",
        "verify",
        "modem listen",
        "modem decode a.wav",
    ],
)
def test_a_wrong_line_is_found(line):
    assert fault_of(line, whole=True)
