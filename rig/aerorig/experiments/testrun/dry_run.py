"""Keeps a dry run from working a user's own equipment."""

from robot import result, running

from aerorig.experiments.testrun.recorder import LIBRARY

_HARMLESS_LIBRARIES = {LIBRARY, "BuiltIn", "Collections", "String", "DateTime"}


class DryRunGuard:
    ROBOT_LISTENER_API_VERSION = 3

    def start_library_keyword(
        self, _: running.Keyword, implementation: running.LibraryKeyword, __: result.Keyword
    ) -> None:
        owner = implementation.owner.real_name
        if owner not in _HARMLESS_LIBRARIES:
            implementation.error = f"a dry run doesn't use {owner}"
