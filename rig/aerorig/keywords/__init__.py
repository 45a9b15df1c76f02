"""The Robot Framework library: ``Library    aerorig.keywords.Aerorig``."""

from aerorig.keywords.library import Aerorig

__all__ = ["Aerorig"]
