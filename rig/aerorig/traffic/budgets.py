"""The times that a transaction is allowed."""

from pydantic import Field

from aerorig.core import shipped
from aerorig.core.settings import Settings
from aerorig.core.user_files import TomlFile

_LONGEST_S = 3600


class Budget(Settings):
    title: str
    source: str = ""
    nominal_s: float = Field(gt=0, le=_LONGEST_S)
    """For 95 % of transactions."""
    expiry_s: float = Field(gt=0, le=_LONGEST_S)
    expiry_share: float = Field(0.999, ge=0.95, lt=1)


def shipped_budgets() -> dict[str, Budget]:
    source = TomlFile(shipped.FIXTURES / "budgets.toml")
    return {name: source.validate(Budget, each, [name]) for name, each in source.values.items()}
