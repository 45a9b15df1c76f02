"""Turns what users type, in files and options, into checked settings or one clear message."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from aerorig.errors import UsageError

Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel):
    """A table of settings. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def unknown(what: str, given: str, choices: Iterable[str], *, listing: str | None = None) -> str:
    """Word the refusal of a name. `listing` stands in for choices that are too many to list."""
    by_spelling = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(given.lower(), by_spelling, n=1)
    hint = f" (did you mean {by_spelling[close[0]]}?)" if close else ""
    return (
        f"unknown {what} {given!r}{hint}; choose from: {listing or ', '.join(by_spelling.values())}"
    )


def validate(model: type[Model], values: Mapping[str, Any], source: str) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"{source}: {_explain(model, error.errors())}") from None


def amend(settings: Model, changes: Mapping[str, Any], source: str) -> Model:
    """Give a copy with changes, checked as a file would be. A change to None is no change."""
    given = {key: value for key, value in changes.items() if value is not None}
    return validate(type(settings), settings.model_dump(exclude_unset=True) | given, source)


def with_defaults(settings: Model, **defaults: Any) -> Model:
    """Give a copy with those of the defaults that it has a key for, and that nobody has set."""
    unset = type(settings).model_fields.keys() - settings.model_fields_set
    return amend(settings, {key: defaults[key] for key in unset & defaults.keys()}, "a default")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """Read ``KEY=VALUE`` options."""
    values = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise UsageError(f"{text!r} should be KEY=VALUE")
        values[key.strip().replace("-", "_")] = value.strip()
    return values


def _explain(model: type[BaseModel], errors: list[ErrorDetails]) -> str:
    """Word the first fault. A union of types reports one fault once for each of its members."""
    keys, table = _locate(model, errors[0])
    key = ".".join(keys)
    if errors[0]["type"] == "extra_forbidden":
        return unknown("setting", keys[-1], table.model_fields).replace(keys[-1], key, 1)
    if errors[0]["type"] == "missing":
        return f"{key} is missing"
    if errors[0]["type"] == "model_type":
        return f"{key} should be a table, written [{key}]"
    messages = dict.fromkeys(
        error["msg"].removeprefix("Value error, ").removeprefix("Input ")
        for error in errors
        if _locate(model, error)[0] == keys
    )
    reason = ", or ".join(messages)
    if keys and isinstance(errors[0]["input"], dict):
        return f"[{key}]: {reason}"  # A whole table may hold a password.
    return f"{key} = {errors[0]['input']!r}: {reason}" if keys else reason


def _locate(table: type[BaseModel], error: ErrorDetails) -> tuple[list[str], type[BaseModel]]:
    """Give the keys that lead to a fault, and the table that holds the last of them."""
    keys = []
    for key in map(str, error["loc"]):
        keys.append(key)
        inner = table.model_fields[key].annotation if key in table.model_fields else None
        if isinstance(inner, UnionType) and get_args(inner)[1:] == (NoneType,):
            inner = get_args(inner)[0]
        if not (isinstance(inner, type) and issubclass(inner, BaseModel)):
            break
        table = inner
    return keys, table
