"""Holds what a user's Python passes to the types that a function declares."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, ValidationError, validate_call

from aerorig.core.errors import UsageError

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_CONFIG = ConfigDict(arbitrary_types_allowed=True, defer_build=True)


def checked(function: Function) -> Function:
    """Convert each argument where that is safe, and otherwise name it in a `UsageError`."""
    validated = validate_call(config=_CONFIG)(function)

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return validated(*arguments, **named)
        except ValidationError as error:
            if error.title != function.__qualname__:
                raise
            first, names = error.errors()[0], list(inspect.signature(function).parameters)
            name = dict(enumerate(names)).get(place := first["loc"][0], place)  # type: ignore[arg-type]
            cause = f"{function.__name__}: {name} is {first['input']!r:.60}. {first['msg']}"
            raise UsageError(cause) from None

    return cast(Function, call)


def checked_methods(kind: Class) -> Class:
    for name, member in vars(kind).items():
        if inspect.isfunction(member) and not name.startswith("_"):
            setattr(kind, name, checked(member))
    return kind
