"""Keeps the verdicts of one pass through the suites, and prints each as it comes."""

import textwrap
from collections.abc import Iterable
from typing import TextIO

from aerorig import events
from aerorig.events import Verdict
from aerorig.events.plan import Case

_MOST_LINES = 12


class Tally:
    def __init__(self, cases: Iterable[Case], console: TextIO | None, attempt: int) -> None:
        self._note_of_retry = f" (retry {attempt}: a failure before it stands)" if attempt else ""
        self.by_robot_id: dict[str, tuple[Verdict, str]] = {}
        self._cases = {case.id: case for case in cases}
        self._total = len(self._cases)
        self._console = console
        self._ended: dict[str, events.TestEnded] = {}

    def take(self, event: events.Event) -> None:
        match event:
            case events.TestPlanned():
                self._cases[event.case.id] = event.case
            case events.TestEnded():
                self._ended[event.id] = event
                self._note(event, event.verdict, event.message, f"{len(self._ended)}/{self._total}")
            case events.Faulted():
                for name in event.overturns:
                    message = f"{event.source}: {event.message}"
                    self._note(self._ended[name], event.verdict, message, "now")

    def _note(self, test: events.TestEnded, verdict: Verdict, message: str, place: str) -> None:
        self.by_robot_id[test.robot_id] = verdict, message
        if self._console:
            width = 2 * len(str(self._total)) + 1
            lines = [
                f"{place:>{width}}  {verdict.upper():<7}  {test.id}  {self._cases[test.id].name}"
            ]
            lines[0] += self._note_of_retry
            if verdict != "passed":
                lines += (textwrap.indent(each, " " * (width + 4)) for each in message.splitlines())
            print(*lines[:_MOST_LINES], sep="\n", file=self._console, flush=True)
