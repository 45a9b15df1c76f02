"""Reads definitions as the source has them, which is the same under every version of Python."""

import inspect
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import griffe


def definition(thing: Any) -> Any:
    """Give a class or a function of a module's top level, with its members' docstrings."""
    return _module(thing.__module__)[thing.__name__]


def docstring(found: Any) -> str | None:
    return str(found.docstring.value) if found.docstring else None


@cache
def _module(name: str) -> griffe.Module:
    path = Path(inspect.getfile(import_module(name)))
    return griffe.visit(name, path, path.read_text(encoding="utf-8"))
