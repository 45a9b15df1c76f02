"""Arithmetic on sampled functions. Importing NumPy for it would add a fifth to a handshake."""

import operator
from collections.abc import Iterable, Iterator
from math import exp, expm1, log


class Curve:
    """A function's values on a grid. Curves that are combined must share their grid."""

    def __init__(self, values: Iterable[float]) -> None:
        self._values = tuple(values)

    def __iter__(self) -> Iterator[float]:
        return iter(self._values)

    def __add__(self, other: "Curve | float") -> "Curve":
        if isinstance(other, Curve):
            return Curve(map(operator.add, self, other))
        return Curve([each + other for each in self])

    def __sub__(self, other: "Curve") -> "Curve":
        return Curve(map(operator.sub, self, other))

    def __truediv__(self, other: "Curve") -> "Curve":
        return Curve(map(operator.truediv, self, other))

    def __mul__(self, factor: float) -> "Curve":
        return Curve([each * factor for each in self])

    __rmul__ = __mul__


def geometric_grid(first: float, last: float, points: int) -> Curve:
    return Curve(first * (last / first) ** (n / (points - 1)) for n in range(points))


def log_sum_exp(*logs: float) -> float:
    largest = max(logs)
    return largest + log(sum([exp(each - largest) for each in logs]))


def log_geometric_sum(log_ratio: float, terms: int) -> float:
    """Give the log of 1 + r + r² + …, also where the sum itself would overflow."""
    if not log_ratio:
        return log(terms)
    falling = -abs(log_ratio)
    return (terms - 1) * max(log_ratio, 0) + log(expm1(terms * falling) / expm1(falling))
