"""The times that a transaction is allowed."""

from pydantic import Field

from aerorig.core import shipped
from aerorig.core.settings import Settings
from aerorig.core.user_files import TomlFile

_LONGEST_S = 3600


class Budget(Settings):
    title: str
    """What reports call the budget. Unset, it is the table's name."""
    source: str = ""
    """Where its figures come from."""
    nominal_s: float = Field(gt=0, le=_LONGEST_S)
    """The time within which 95 % of transactions must end."""
    expiry_s: float = Field(gt=0, le=_LONGEST_S)
    """The time within which `expiry_share` of them must end."""
    expiry_share: float = Field(0.999, ge=0.95, lt=1)
    """The share that must end within `expiry_s`."""


def shipped_budgets() -> dict[str, Budget]:
    source = TomlFile(shipped.FIXTURES / "budgets.toml")
    return {name: source.validate(Budget, each, [name]) for name, each in source.values.items()}
