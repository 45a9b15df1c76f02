"""Keeps a dry run from working a user's own equipment."""

from robot import result, running

from aerorig.suites.criteria import is_harmless


class DryRunGuard:
    ROBOT_LISTENER_API_VERSION = 3

    def start_library_keyword(
        self, _: running.Keyword, implementation: running.LibraryKeyword, __: result.Keyword
    ) -> None:
        if not is_harmless(implementation):
            implementation.error = f"a dry run doesn't use {implementation.owner.real_name}"
