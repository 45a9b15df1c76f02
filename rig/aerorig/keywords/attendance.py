"""Keeps a link in real time running while another library's keyword sleeps or works."""

from aerorig.core.errors import BenchError
from aerorig.keywords.context import Context, as_fault
from aerorig.network.run import Run


class Attendance:
    ROBOT_LISTENER_API_VERSION = 3

    def __init__(self, context: Context) -> None:
        self._context = context
        self._depth = 0
        context.attendant.wanted = self._run

    def start_library_keyword(self, *_: object) -> None:
        self._depth += 1
        self._context.attendant.attend()

    def end_library_keyword(self, *_: object) -> None:
        # The keyword that imported the library began unseen.
        self._depth = max(0, self._depth - 1)
        if self._depth:
            return
        try:
            self._context.attendant.recall()
        except Exception as error:  # A listener can't fail a keyword, so the verdict is told.
            self._context.run.recorder.keyword_faulted(fault := as_fault(error))
            if isinstance(fault, BenchError):
                self._context.bench.close()

    def _run(self) -> Run | None:
        latest = self._context.link_run
        return latest.session.run if latest and self._depth else None
