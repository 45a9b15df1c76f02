"""Makes a table of a settings model's keys: the values, default and meaning of each."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from ci.manual.schemas import values_of
from ci.manual.source import definition, docstring
from ci.manual.writing import described, prose, table


@dataclass(frozen=True)
class Keys:
    model: type[BaseModel]
    beyond: type[BaseModel] = BaseModel
    """A base class whose keys have a table of their own."""
    defaults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Those that the model doesn't hold itself, for each of its users, such as each link."""
    without: tuple[str, ...] = ()
    """Keys that each subclass declares anew."""

    @property
    def names(self) -> list[str]:
        return [
            name
            for name in self.model.model_fields
            if name not in self.without
            and next(self._declarations(name))[0] not in self.beyond.__mro__
        ]

    def table(self) -> str:
        schema = self.model.model_json_schema()
        rows = [
            (f"`{name}`", values_of(schema, name), self._default(name), self._meaning(name))
            for name in self.names
        ]
        return table(("Key", "Values", "Default", "Meaning"), rows)

    def _declarations(self, name: str) -> Iterator[tuple[type, Any]]:
        for kind in self.model.__mro__:
            ours = issubclass(kind, BaseModel) and kind is not BaseModel
            if ours and name in (members := definition(kind).members):
                yield kind, members[name]

    def _meaning(self, name: str) -> str:
        """A description is the docstring under the key, or that of its `Field`."""
        texts = (docstring(found) for _, found in self._declarations(name))
        text = self.model.model_fields[name].description or next(filter(None, texts), None)
        return prose(described(text, f"{self.model.__name__}.{name}")).removesuffix(".") + "."

    def _default(self, name: str) -> str:
        shown = {
            user: _shown(name, its[name]) for user, its in self.defaults.items() if name in its
        }
        if shown:
            usual = Counter(shown.values()).most_common(1)[0][0]
            others = (f"{text} on `{user}`" for user, text in shown.items() if text != usual)
            return "; ".join([usual, *others])
        info = self.model.model_fields[name]
        if info.is_required():
            return "required"
        return _shown(name, info.get_default(call_default_factory=True))


def _shown(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"0x{value:X}" if name.endswith("_address") else f"{value:.12g}"
    if isinstance(value, list | tuple):
        return ", ".join(_shown(name, each) for each in value)
    return f"`{value}`" if value and isinstance(value, str) else ""
