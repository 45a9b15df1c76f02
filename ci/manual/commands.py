"""The page of commands, from Typer's own account of them."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, EnumType
from pathlib import Path
from typing import Any

from aerorig.cli.commands import COMMANDS, load
from ci.manual.writing import (
    anchor,
    described,
    document,
    either,
    fenced,
    link,
    number,
    prose,
    table,
)

_INTRODUCTION = """\
This page lists every command with its options. `aerorig COMMAND --help` prints the same, and
`aerorig --version` prints the version.

| Exit code | Meaning |
| --- | --- |
| 0 | it passed |
| 1 | what was tested failed, or was not shown to pass |
| 2 | the usage or the input was wrong |
| 3 | the bench failed, so nothing is known about what was tested |"""

Row = tuple[str, str, str, str]
_HEADINGS = ("Option", "Value", "Default", "Meaning")
_SHARED_BY = 4
"""An option that is the same in so many commands is described only once."""
_STATED_DEFAULT = re.compile(r"\s*\[default: (.*)\]")
_KINDS = {int: "integer", float: "number", str: "text", Path: "path"}


def page() -> str:
    commands = [each for name in COMMANDS for each in _with_members(f"aerorig {name}", load(name))]
    uses = Counter(_row(each, name) for name, command in commands for each in command.params)
    shared = [row for row, count in uses.items() if count >= _SHARED_BY and row[0].startswith("`-")]
    index = [
        (f"[`{name}`]({anchor(f'aerorig {name}')})", entry.summary)
        for name, entry in COMMANDS.items()
    ]
    blocks = [_INTRODUCTION, table(("Command", "Use"), index)]
    blocks += ["## Shared options", "Several commands take these.", table(_HEADINGS, shared)]
    blocks += (block for name, command in commands for block in _section(name, command, shared))
    return document("Commands", blocks)


def _with_members(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    yield name, command
    for word, member in getattr(command, "commands", {}).items():
        yield f"{name} {word}", member


def _section(name: str, command: Any, shared: list[Row]) -> Iterator[str]:
    yield f"{'#' * len(name.split())} {name}"
    yield prose(inspect.cleandoc(described(command.help, name)))
    if hasattr(command, "commands"):
        return
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each not in arguments]
    needed = [f"{each.opts[0]} {_placeholder(each)}" for each in options if each.required]
    yield fenced("text", " ".join([name, *map(_in_usage, arguments), *needed, "[OPTIONS]"]))
    rows = [_row(each, name) for each in (*arguments, *options)]
    yield table(_HEADINGS, [row for row in rows if row not in shared])
    if names := ", ".join(row[0] for row in rows if row in shared):
        yield f"{link('Shared options')}: {names}."


def _placeholder(parameter: Any) -> str:
    return str(parameter.metavar or parameter.name.upper())


def _in_usage(argument: Any) -> str:
    word = _placeholder(argument).rstrip(".…") + ("..." if argument.nargs == -1 else "")
    return word if argument.required else f"[{word}]"


def _row(parameter: Any, command: str) -> Row:
    is_argument = parameter.param_type_name == "argument"
    names = (
        _placeholder(parameter).split("|")
        if is_argument
        else [*parameter.opts, *parameter.secondary_opts]
    )
    stated = _STATED_DEFAULT.search(parameter.help or "")
    return (
        either(f"`{each}`" for each in names),
        "" if is_argument else _value(parameter),
        prose(stated[1]) if stated else _default(parameter),
        prose(described(_STATED_DEFAULT.sub("", parameter.help or ""), f"{names[0]} of {command}")),
    )


def _value(parameter: Any) -> str:
    if getattr(parameter, "is_flag", False):
        return ""
    kind = parameter.type_descriptor.annotation
    if parameter.metavar:
        words = either(f"`{each}`" for each in parameter.metavar.split("|"))
    elif isinstance(kind, EnumType):
        words = either(f"`{each}`" for each in list[Enum](kind))
    else:
        words = _KINDS[kind]
    least, most = parameter.min, parameter.max
    if least is not None:
        return f"{words}, {number(least)} {'or more' if most is None else f'to {number(most)}'}"
    return words if most is None else f"{words}, up to {number(most)}"


def _default(parameter: Any) -> str:
    value = parameter.default
    if parameter.required:
        return "required"
    if value is None or value is False or value == "":
        return ""
    if value is True:
        return f"`{parameter.opts[0]}`"
    return f"{value:g}" if isinstance(value, int | float) else f"`{value}`"
