"""Says which of Robot's steps are pass criteria."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from robot import running
from robot.running import EXECUTION_CONTEXTS

LIBRARY = "aerorig.keywords.Aerorig"
EXPECT_ERROR = "Run Keyword And Expect Error"

_CHECKING = re.compile(
    r"\bshould\b|\b(complete handshake|send message|update keys|let every timer run out"
    r"|move to link|hand off)$",
    re.IGNORECASE,
)
_HARMLESS_LIBRARIES = {LIBRARY, "BuiltIn", "Collections", "String", "DateTime"}
_RUNS_KEYWORDS = re.compile(r"Run Keyword|Repeat Keyword|Wait Until Keyword")
_ONLY_AFTER_A_FAILURE = (
    "Run Keyword If Test Failed",
    "Run Keyword If Timeout Occurred",
    "Run Keyword If Any Tests Failed",
)
_SEPARATORS = ("AND", "ELSE", "ELSE IF")
_INDENT = "    "
_AN_ENDING = re.compile(r"""(^|[.\['"])(ok|error|alerts)\b""")
_WRONG_ARGUMENTS = re.compile(
    r"ValueError: Argument '\w+' got value"
    rf"|Keyword '{re.escape(LIBRARY)}\.[^']*' (expected|got|missing)"
)


def is_check(keyword_name: str) -> bool:
    return bool(_CHECKING.search(keyword_name.replace("_", " ")))


def is_criterion(keyword: Any) -> bool:
    return is_check(keyword.name) or is_builtin(keyword, EXPECT_ERROR)


def is_rigs(keyword: Any) -> bool:
    return _library(keyword) == LIBRARY


def is_harmless(keyword: Any) -> bool:
    """Say whether a library's keyword is known to work none of a user's equipment."""
    return _library(keyword) in _HARMLESS_LIBRARIES


def is_builtin(keyword: Any, *names: str) -> bool:
    return _library(keyword) == "BuiltIn" and keyword.name in names


def reads_an_ending(step: Any, keyword: Any) -> bool:
    """Say whether a step names a result's `ok`, `error` or `alerts`, or may read it in code."""
    if keyword is None:
        return bool(_AN_ENDING.search(str(step)))
    if is_rigs(keyword) or is_builtin(keyword, "Log", "Log Many", "Log To Console", "Comment"):
        return False
    own_code = keyword.type == keyword.LIBRARY_KEYWORD and not is_harmless(keyword)
    return own_code or any(_AN_ENDING.search(str(each)) for each in step.args)


def wrong_arguments(keyword: Any, step: Any) -> bool:
    """Say whether Robot refused the arguments of one of the rig's keywords, which so never ran."""
    return step.failed and is_rigs(keyword) and bool(_WRONG_ARGUMENTS.match(step.message))


def words(step: running.Keyword) -> str:
    return _INDENT.join([step.name, *map(str, step.args)])


def holds_a_criterion(step: Any, keyword: Any, seen: frozenset[str] = frozenset()) -> bool:
    """Say whether a step that Robot passed over is a criterion, or would have run one."""
    if is_criterion(keyword):
        return True
    if keyword.full_name in seen:
        return False
    if keyword.type != keyword.USER_KEYWORD:
        return bool(list(named_criteria(step, keyword, seen)))
    calls = _calls([keyword.setup, *keyword.body, keyword.teardown])
    seen |= {keyword.full_name}
    return any(holds_a_criterion(call, _find(call.name), seen) for call in calls)


def named_criteria(step: Any, keyword: Any, seen: frozenset[str] = frozenset()) -> Iterator[Any]:
    """Give the criteria that a keyword such as `Run Keyword If` is told to run."""
    if _library(keyword) != "BuiltIn" or not _RUNS_KEYWORDS.match(keyword.name):
        return
    if keyword.name in _ONLY_AFTER_A_FAILURE:
        return
    arguments = list(map(str, step.args))
    each_is_a_name = keyword.name == "Run Keywords" and "AND" not in arguments
    parts = itertools.groupby(arguments, lambda each: each in _SEPARATORS)
    for part in [[each] for each in arguments] if each_is_a_name else (list(p) for _, p in parts):
        for place, name in enumerate(part):  # A condition or a count may come first.
            if not (found := _find(_resolved(name))).error:
                if holds_a_criterion(running.Keyword(name, part[place + 1 :]), found, seen):
                    yield found
                break


def _resolved(argument: str) -> str:
    """Only a plain variable is looked up. An expression must not be evaluated a second time."""
    if not re.fullmatch(r"\$\{[\w ]+\}", argument):
        return argument
    return str(EXECUTION_CONTEXTS.current.variables.replace_string(argument, ignore_errors=True))


def _calls(body: Iterable[Any]) -> Iterator[running.Keyword]:
    for step in body:
        if isinstance(step, running.Keyword):
            if step.name:
                yield step
        elif step.type != "EXCEPT":
            yield from _calls(getattr(step, "body", ()))


def _find(name: str) -> Any:
    """Robot has no public way from a name to its keyword."""
    return EXECUTION_CONTEXTS.current.get_runner(name or "?", recommend_on_failure=False).keyword


def _library(keyword: Any) -> str | None:
    return keyword.owner.real_name if keyword.type == keyword.LIBRARY_KEYWORD else None
