"""Turns what users type, in files and options, into checked settings or one clear message."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, InitErrorDetails

from aerorig.core.errors import UsageError
from aerorig.core.models import Model

Table = TypeVar("Table", bound=BaseModel)
Keys = Sequence[str | int]
"""The way to a setting, through tables and lists."""

_LONGEST_SHOWN = 80


class SettingError(UsageError):
    """Keeps the setting's keys, so that whoever read it from a file can name the line."""

    def __init__(self, source: str, cause: str, keys: Keys) -> None:
        super().__init__(source, cause, keys)
        self.source, self.cause, self.keys = source, cause, keys

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}" if self.source else self.cause


class Settings(Model):
    """A table of settings. A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _truth_is_no_number(cls, values: object) -> object:
        """Pydantic would read `snr_db = true` as 1 dB."""
        for key, given in values.items() if isinstance(values, dict) else ():
            if isinstance(given, bool) and key in cls.model_fields:
                kind = cls.model_fields[key].annotation
                if not any(each in (bool, Any) for each in (kind, *get_args(kind))):
                    cause = {"error": "should be a value, not true or false"}
                    fault = InitErrorDetails(type="value_error", loc=(key,), input=given, ctx=cause)
                    raise ValidationError.from_exception_data(cls.__name__, [fault])
        return values


def tls_spelt_out(values: Any) -> Any:
    """In a table, `tls = "1.2"` is short for `protocol = "tls"` with that version in `dtls`."""
    if not (isinstance(values, dict) and "tls" in values):
        return values
    if values.get("protocol", "tls") != "tls":
        raise ValueError(f"tls can't go with protocol = {values['protocol']}")
    if values.get("dtls", values["tls"]) != values["tls"]:
        raise ValueError("give tls or dtls, not both")
    versions = values["tls"] if isinstance(values["tls"], list) else [values["tls"]]
    if not set(map(str, versions)) <= {"1.2", "1.3"}:
        raise ValueError(f"tls = {values['tls']!r}: should be '1.2' or '1.3'")
    rest = {key: value for key, value in values.items() if key != "tls"}
    return rest | {"protocol": "tls", "dtls": values["tls"]}


def unknown(what: str, given: str, choices: Iterable[str], *, listing: str | None = None) -> str:
    """Word the refusal of a name. `listing` stands in for choices that are too many to list."""
    by_spelling = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(given.lower(), by_spelling, n=1)
    hint = f" (did you mean {by_spelling[close[0]]}?)" if close else ""
    return (
        f"unknown {what} {given!r}{hint}; choose from: {listing or ', '.join(by_spelling.values())}"
    )


def validate(model: type[Table], values: Mapping[str, Any], source: str) -> Table:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and says more.
        errors = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        keys, _ = _locate(model, errors[0])
        raise SettingError(source, _explain(model, errors), keys) from None


def amend(settings: Table, changes: Mapping[str, Any], source: str) -> Table:
    """Give a copy with changes, checked as a file would be. A change to None is no change."""
    given = {key: value for key, value in changes.items() if value is not None}
    return validate(type(settings), settings.model_dump(exclude_unset=True) | given, source)


def with_defaults(settings: Table, **defaults: Any) -> Table:
    """Give a copy with those of the defaults that it has a key for, and that nobody has set."""
    unset = type(settings).model_fields.keys() - settings.model_fields_set
    return amend(settings, {key: defaults[key] for key in unset & defaults.keys()}, "a default")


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
    if isinstance(errors[0]["input"], str) and reason == f"should be {errors[0]['input']}":
        reason += ", without quotes"
    if keys and isinstance(errors[0]["input"], dict):
        return f"[{key}]: {reason}"  # A whole table may hold a password.
    value = repr(errors[0]["input"])
    if len(value) > _LONGEST_SHOWN:
        value = value[:_LONGEST_SHOWN] + "…"
    return f"{key} = {value}: {reason}" if keys else reason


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
