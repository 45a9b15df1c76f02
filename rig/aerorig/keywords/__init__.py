"""The Robot Framework library: ``Library    aerorig.keywords.Aerorig``."""

from aerorig.keywords.library import Aerorig
from aerorig.keywords.seeded_runs import SeededRuns

__all__ = ["Aerorig", "SeededRuns"]
