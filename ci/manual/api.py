"""The page of the Python API: every name that `aerorig` exports, with its docstring."""

import dataclasses
import inspect
from collections.abc import Iterator
from typing import Any

import griffe

import aerorig
from ci.manual.source import definition, docstring
from ci.manual.writing import described, document, fenced, link, prose, table

TOPICS = {
    "Benches": "open_bench ScriptedBench Checks",
    "Faults": "pick Fault Lose Duplicate Reorder Reverse Delay Corrupt Alter Restart Fade",
    "Campaigns, airspaces and captures": "run_campaign FinishedCampaign load_runs load_summary "
    "run_airspace analyse",
    "Results": "HandshakeResult AirspaceResult CapturedResult",
    "Links of your own": "PacketLink RadioLink",
    "Errors": "UsageError LackingError BenchError CheckFailedError",
}

_INTRODUCTION = """\
This page lists everything that you can import from `aerorig` itself.
[Using the rig from Python](../tasks/python.md) has examples, and
[Result fields](fields.md) explains the results."""

_WITH_METHODS = ("ScriptedBench", "Checks")
_FOR_THE_RIG = ("part", "finish", "fault", "measurement", "was_asked")
"""Members of those that only the pytest plug-in and the keywords call."""
_LONGEST_LINE = 88


def page() -> str:
    topic_of = {name: topic for topic, names in TOPICS.items() for name in names.split()}
    for name in dir(aerorig):
        described(topic_of.get(name), f"{name}, in TOPICS,")
    index = [(link(t), ", ".join(map(link, names.split()))) for t, names in TOPICS.items()]
    blocks = [_INTRODUCTION, table(("Topic", "Names"), index)]
    for topic, names in TOPICS.items():
        blocks += [f"## {topic}", *(block for name in names.split() for block in _entry(name))]
    return document("Python API", blocks)


def _entry(name: str) -> Iterator[str]:
    thing = getattr(aerorig, name)
    found = definition(thing)
    yield f"### {name}"
    if inspect.isfunction(thing):
        yield fenced("python", _signature(name, found))
    elif dataclasses.is_dataclass(thing):
        yield from _dataclass(thing)
    elif issubclass(thing, Exception):
        yield fenced("python", f"class {name}({_public_base(thing)})")
    yield _text(found)
    if dataclasses.is_dataclass(thing):
        fields = (found.members.get(each.name) for each in dataclasses.fields(thing))
        rows = [(f"`{each.name}`", _text(each)) for each in fields if each and each.docstring]
        yield table(("Field", "Meaning"), rows)
    for member in found.members.values() if name in _WITH_METHODS else ():
        if not member.name.startswith("_") and member.name not in _FOR_THE_RIG:
            yield f"#### {name}.{member.name}"
            form = _signature(member.name, member) if member.is_function else _typed(member)
            yield fenced("python", form)
            yield _text(member)


def _text(found: Any) -> str:
    return prose(described(docstring(found), found.path))


def _public_base(error: type) -> str:
    """The rig's own classes in between are not exported."""
    bases = (each for each in error.__mro__[1:])
    return next(
        b.__name__ for b in bases if b.__module__ == "builtins" or b.__name__ in dir(aerorig)
    )


def _dataclass(kind: Any) -> Iterator[str]:
    members = {
        name: member
        for base in reversed(kind.__mro__[:-1])
        if dataclasses.is_dataclass(base)
        for name, member in definition(base).members.items()
    }
    fields = [
        _typed(
            members[each.name], None if each.default is dataclasses.MISSING else repr(each.default)
        )
        for each in dataclasses.fields(kind)
    ]
    yield fenced("python", _call(kind.__name__, fields))


def _signature(name: str, function: griffe.Function) -> str:
    kinds, parts = griffe.ParameterKind, list[str]()
    for each in function.parameters:
        if each.kind is kinds.keyword_only and not any(part[0] == "*" for part in parts):
            parts.append("*")
        if each.kind in (kinds.var_positional, kinds.var_keyword):
            parts.append(("*" if each.kind is kinds.var_positional else "**") + _typed(each))
        elif each.name != "self":
            parts.append(_typed(each, each.default))
    return _call(name, parts, f" -> {function.returns}")


def _typed(found: Any, default: object = None) -> str:
    annotation = f": {found.annotation}" if found.annotation else ""
    return f"{found.name}{annotation}" + ("" if default is None else f" = {default}")


def _call(name: str, parts: list[str], ending: str = "") -> str:
    line = f"{name}({', '.join(parts)}){ending}"
    if len(line) <= _LONGEST_LINE:
        return line
    return "\n".join([f"{name}(", *(f"    {each}," for each in parts), f"){ending}"])
