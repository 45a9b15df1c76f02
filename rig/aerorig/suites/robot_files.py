"""Brings Robot's own output.xml and log.html into line with the rig's verdicts."""

from collections.abc import Mapping
from pathlib import Path

from robot import result
from robot.output import LOGGER
from robot.reporting import ResultWriter

from aerorig.core.redaction import robot_output_without_secrets
from aerorig.events import Verdict

_STATUSES = {"passed": "PASS"} | dict.fromkeys(("skipped", "not applicable", "waived"), "SKIP")
"""Robot shows any other verdict as a failure."""


def show_verdict(test: result.TestCase, verdict: Verdict, message: str) -> None:
    """Robot has only three statuses, so a tag tells the other verdicts."""
    test.status, test.message = _STATUSES.get(verdict, "FAIL"), message
    if verdict not in ("passed", "failed", "skipped", "not run"):
        test.tags.add(verdict.replace(" ", "-"))


def rewrite(folder: Path, verdicts: Mapping[str, tuple[Verdict, str]], *, xunit: bool) -> None:
    """`verdicts` go by Robot's ids. Robot only logs a failure to write, so look for one."""
    LOGGER.unregister_console_logger()
    output, draft = folder / "output.xml", folder / "output.xml.draft"
    draft.write_text(robot_output_without_secrets(output.read_text("utf-8")), "utf-8")
    draft.replace(output)
    outcome = result.ExecutionResult(output)
    for test in outcome.suite.all_tests:
        if test.id in verdicts:
            show_verdict(test, *verdicts[test.id])
    outcome.save(draft)
    draft.replace(output)
    names = {"log": "log.html", "xunit": "junit.xml" if xunit else None, "report": None}
    ResultWriter(outcome).write_results(outputdir=str(folder), **names)
    for name in filter(None, names.values()):
        (folder / name).stat()


def first_cause(error: BaseException) -> OSError:
    """On a full disk, Robot goes on to fail in other ways."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError):
        cause = cause.__context__
    return cause if isinstance(cause, OSError) else OSError(f"Robot Framework stopped: {error}")
