"""Looks algorithms up in the table that an agent reports, by any of their spellings."""

import re

from aerorig.core.errors import UsageError
from aerorig.core.settings import unknown
from aerorig.targets.messages import Algorithm, AlgorithmKind, AlgorithmList

_KIND_IN_WORDS = {"kex": "key exchange", "signature": "certificate algorithm", None: "algorithm"}


def fold(name: str) -> str:
    """Names ignore letter case, `-` and `_`."""
    return name.strip().lower().replace("-", "").replace("_", "")


class Catalogue:
    def __init__(self, listing: AlgorithmList) -> None:
        self.algorithms = listing.algorithms
        self.absent = listing.absent
        self._by_spelling = {
            fold(spelling): algorithm
            for algorithm in self.algorithms
            for spelling in (algorithm.name, *algorithm.aliases, *algorithm.substitute_aliases)
        }

    def find(self, name: str, kind: AlgorithmKind | None = None) -> Algorithm:
        algorithm = self._by_spelling.get(fold(name))
        if algorithm and kind in (None, algorithm.kind):
            return algorithm
        choices = [each for each in self.algorithms if kind in (None, each.kind)]
        standard = ", ".join(each.name for each in choices if each.standing == "standard")
        listing = f"{standard}, or another that `aerorig algorithms` lists"
        if algorithm:
            cause = f"{algorithm.name} is a {_KIND_IN_WORDS[algorithm.kind]}"
            raise UsageError(f"{cause}, not a {_KIND_IN_WORDS[kind]}; choose from: {listing}")
        for absent in self.absent:
            # A number counts only whole: HQC-1 is no part of X25519_HQC-128.
            if re.search(rf"{re.escape(fold(absent.name))}(?!(?<=\d)\d)", fold(name)):
                raise UsageError(f"{name} is absent: {absent.reason}; choose from: {listing}")
        names = (each.name for each in choices)
        raise UsageError(unknown(_KIND_IN_WORDS[kind], name, names, listing=listing))

    def spelt(self, name: str) -> str | None:
        """Give the algorithm's own name, if this is a spelling of one."""
        algorithm = self._by_spelling.get(fold(name))
        return algorithm.name if algorithm else None

    def substitution(self, name: str) -> str | None:
        """Give the label of a name that stands for another algorithm than it once did."""
        algorithm = self.find(name)
        labels = {fold(alias): label for alias, label in algorithm.substitute_aliases.items()}
        return labels.get(fold(name))

    def group(self, code_point: int) -> str:
        """Name a group seen on the wire."""
        for algorithm in self.algorithms:
            if algorithm.kind == "kex" and algorithm.code_point == code_point:
                return algorithm.name
        return f"0x{code_point:04x}"
