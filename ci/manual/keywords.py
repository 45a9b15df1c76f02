"""The page of Robot keywords, from libdoc's account of the library."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from robot.libdoc import LibraryDocumentation

from ci.manual.robot_markup import to_markdown
from ci.manual.writing import described, document, either, link

LIBRARY = "aerorig.keywords.Aerorig"
TOPICS = {
    "Setting a handshake up": ("configuration",),
    "Running a handshake": ("handshakes",),
    "Checking measurements": ("measurements",),
    "Sending messages": ("messages",),
    "Judging a refusal": ("refusals",),
    "Injecting faults": ("faults",),
    "Disturbing a session": ("sessions",),
    "Changing the link": ("moves",),
    "Shorter handshakes": ("shortcuts",),
    "Tests for any stack": ("any_stack",),
    "Policies and algorithms": ("policy", "algorithms"),
    "Scripting the peer": ("scripts",),
    "Playing a script": ("script_checks",),
    "The crypto partition": ("partition",),
    "Sealed messages": ("sealed",),
    "Measuring radios": ("radios",),
    "Expected failures": ("known_failures", "self_test"),
}
"""The modules of `aerorig.keywords` under each heading."""

_INTRODUCTION = f"""\
This page lists every keyword of the Robot Framework library. A suite loads it with
`Library    {LIBRARY}`. The [tutorial](../tutorial.md) writes a first test.

Under Arguments, `name=value` shows a default, and `name=…` must be given by its name. `*name` takes
any number of values, and `**name` any number of `KEY=VALUE` pairs."""

_KINDS = {"str": "text", "int": "integer", "float": "number", "bool": "true or false"}
_STARS = {"VAR_POSITIONAL": "*", "VAR_NAMED": "**"}


def page() -> str:
    library = LibraryDocumentation(LIBRARY)
    topic_of = {module: topic for topic, modules in TOPICS.items() for module in modules}
    topics: dict[str, list[Any]] = {topic: [] for topic in TOPICS}
    for each in sorted(library.keywords, key=lambda each: (each.source, each.lineno)):
        module = Path(each.source).stem
        topics[described(topic_of.get(module), f"{module}, in TOPICS,")].append(each)
    index = "\n".join(f"- {link(topic)}" for topic in topics)
    blocks = [_INTRODUCTION, index, "## How the library works"]
    blocks.append(to_markdown(library.doc))
    for topic, keywords in topics.items():
        blocks += [f"## {topic}", *(block for each in keywords for block in _entry(each))]
    return document("Robot keywords", blocks)


def _entry(keyword: Any) -> Iterator[str]:
    yield f"### {keyword.name}"
    yield to_markdown(described(keyword.doc, keyword.name))
    if arguments := [_argument(each) for each in keyword.args if each.name]:
        yield f"Arguments: {', '.join(arguments)}."


def _argument(argument: Any) -> str:
    name = _STARS.get(argument.kind, "") + argument.name
    if argument.default_repr is not None:
        name += f"={argument.default_repr}"
    elif argument.kind == "NAMED_ONLY":
        name += "=…"
    takes = either(dict.fromkeys(_choices(argument.type)))
    return f"`{name}`" if takes in ("text", "any value") else f"`{name}` ({takes})"


def _choices(kind: Any) -> Iterator[str]:
    if kind.is_union:
        for each in kind.nested:
            yield from _choices(each)
    elif kind.name == "Literal":
        yield from ("`" + each.name.strip("'") + "`" for each in kind.nested)
    elif kind.name != "None":
        yield _KINDS.get(kind.name, "any value" if kind.name in (None, "Any") else kind.name)
