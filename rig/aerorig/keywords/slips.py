"""Refuses the slips of the keyboard that Robot would take for a valid argument."""

import difflib
import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from robot.api import TypeInfo

from aerorig.core.errors import UsageError

_NAMED = re.compile(r"(?:^|\s)(\w+) ?=")
_NEAR = 0.8


def _unbroken(kind: type) -> Callable[[Any], Any]:
    def convert(value: object) -> Any:
        if isinstance(value, str) and len(value.split()) > 1:
            raise ValueError("a number holds no space")
        return TypeInfo.from_type(kind).convert(value)

    return convert


NUMBERS = {kind: _unbroken(kind) for kind in (bool, int, float)}
"""Robot's own converters read `1 6` as 16. Without its own entry, first, a bool would be an int."""


def refuse_slips(
    signature: inspect.Signature, arguments: Sequence[object], named: Mapping[str, object]
) -> None:
    """An optional argument that is lost in another's text would be left out without a word."""
    optional = [
        name for name, each in signature.parameters.items() if each.default is not each.empty
    ]
    for name, value in signature.bind(*arguments, **named).arguments.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise UsageError(f"{name} is {value}; give a finite number")
        if isinstance(value, str):
            _refuse_a_name_in(value, [each for each in optional if each != name])


def _refuse_a_name_in(text: str, names: Iterable[str]) -> None:
    for word in _NAMED.findall(text):
        for meant in difflib.get_close_matches(word.lower(), names, 1, _NEAR):
            raise UsageError(
                f'"{text}" seems to hold the argument {meant}; write {meant}=…, with two or more '
                "spaces before it"
            )
