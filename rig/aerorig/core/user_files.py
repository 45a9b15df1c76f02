"""Reads the files that users write, and finds the line that a fault in one is on."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from aerorig.core.errors import UsageError
from aerorig.core.settings import Keys, SettingError, Table, validate

LARGEST_FILE_BYTES = 16_000_000

_MARK = "__line_"
_POSITION = re.compile(r"at line (\d+), column (\d+)")


def typed_path(text: str) -> Path:
    """Expand `~`. Unlike pathlib, leave an unknown user's for the read to report."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    if len(content) > LARGEST_FILE_BYTES:
        raise UsageError(f"{path} is larger than the limit of {LARGEST_FILE_BYTES // 10**6} MB")
    return content


def read_text(path: Path) -> str:
    """Give the text, with every kind of line end as a newline."""
    try:
        return re.sub(r"\r\n?", "\n", read_bytes(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise UsageError(f"{path}, line {line}: not UTF-8 text; save it as UTF-8") from None


class TomlFile:
    def __init__(self, path: Path, *, may_be_empty: bool = False) -> None:
        """An empty file, as a failed export leaves, would otherwise run the defaults."""
        self.path = path
        self._text = read_text(path)
        if not (may_be_empty or self._text.strip()):
            raise UsageError(f"{path} is empty")
        try:
            self.values: dict[str, Any] = tomllib.loads(self._text)
        except ValueError as error:
            raise UsageError(f"{path} is not valid TOML: {error}{self._hint(error)}") from None
        except RecursionError:
            raise UsageError(f"{path} has lists or tables that are nested too deeply") from None

    def validate(self, model: type[Table], values: Mapping[str, Any], under: Keys = ()) -> Table:
        """Check `values`, which are those of the table that `under` leads to."""
        try:
            return validate(model, values, "")
        except SettingError as error:
            keys = (*under, *error.keys)
            raise self.error(error.cause, keys, keys[:-1]) from None

    def error(self, cause: object, *candidates: Keys) -> UsageError:
        return UsageError(f"{self.place(*candidates)}: {cause}")

    def error_in_list(self, cause: object, keys: Keys, item: str) -> UsageError:
        """Name the line of one item, in a list that may go on for many."""
        first = self._line(keys) or 1
        lines = enumerate(self._text.split("\n")[first - 1 :], first)
        quoted = re.compile(rf"""["']{re.escape(item)}["']""")
        line = next((number for number, text in lines if quoted.search(text)), first)
        return UsageError(f"{self.path}, line {line}: {cause}")

    def place(self, *candidates: Keys) -> str:
        """Name the file, and the line of the first of these settings that it has."""
        line = next(filter(None, map(self._line, candidates)), None)
        return f"{self.path}, line {line}" if line else str(self.path)

    def _line(self, keys: Keys) -> int | None:
        """tomllib keeps no positions, so parse a copy in which the key's name holds its line."""
        if not keys or (value := _follow(self.values, keys)) is None:
            return None
        *table, key = keys
        if isinstance(key, int):
            first = [*keys, *value][: len(keys) + 1] if isinstance(value, dict) and value else table
            return self._line(first)
        name = re.compile(rf"""(?<![\w-]){re.escape(key)}(?=["']?\s*[=.\]])""")
        try:
            marked = tomllib.loads("\n".join(_marked(self._text, name)))
        except ValueError:
            return None
        names = (each.partition(_MARK) for each in _follow(marked, table) or ())
        return min((int(line) for each, _, line in names if each == key and line), default=None)

    def _hint(self, error: ValueError) -> str:
        """Name what a word processor or a Windows path has put there, which is hard to see."""
        if not (position := _POSITION.search(str(error))):
            return ""
        line = self._text.split("\n")[int(position[1]) - 1]
        found = line[int(position[2]) - 1 :][:1]
        if not found.isascii():
            return f"; that is a {unicodedata.name(found, 'special character').lower()}"
        if str(error).startswith("Invalid statement"):
            return "; a line should be key = value, a [table] or a # comment"
        if "\\" in line:
            return "; put text that holds a backslash in 'single quotes'"
        return "; a number has a decimal point, not a comma" if found == "," else ""


def _marked(text: str, name: re.Pattern[str]) -> Iterator[str]:
    for number, line in enumerate(text.split("\n"), 1):
        yield name.sub(rf"\g<0>{_MARK}{number}", line)


def _follow(values: Any, keys: Keys) -> Any:
    try:
        for key in keys:
            values = values[key]
    except (LookupError, TypeError):
        return None
    return values
