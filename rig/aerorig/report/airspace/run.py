"""An airspace's report, derived from its log: one page for the run, and one for each aircraft."""

from pathlib import Path

from aerorig.core.flat import flat
from aerorig.events.log import LOG_NAME
from aerorig.evidence.airspace import AIRSPACE_NAME, airspace_file
from aerorig.report.airspace import plots, words
from aerorig.report.airspace.history import History, Story
from aerorig.report.airspace.timeline import timeline_page
from aerorig.report.pages import REPORT_NAME, render

AIRCRAFT_FOLDER = "aircraft"
_SHOWN_TABLES = ("radio", "handoff", "sessions", "restart", "sector")


def write_airspace_report(folder: Path, out: Path) -> None:
    (out / AIRCRAFT_FOLDER).mkdir()
    misses: dict[int, int] = {}

    def write_page(history: History, story: Story) -> None:
        number = int(story.name.rpartition("-")[2])
        misses[number] = sum(map(history.is_missed, story.transactions.values()))
        page = timeline_page(history, story)
        (out / AIRCRAFT_FOLDER / f"{number}.html").write_text(page, encoding="utf-8")

    history = History(folder / LOG_NAME, write_page)
    result, scenario = history.result, history.started.scenario
    page = render(
        "airspace.html",
        result=result,
        description=scenario["description"],
        security=words.security(result),
        findings=list(words.findings(result)),
        seconds=words.seconds,
        through_the_run=list(plots.through_the_run(history)),
        against_budgets=list(plots.against_budgets(history)),
        map=plots.the_map(history),
        misses=sorted(misses.items()),
        settings=flat({name: scenario[name] for name in _SHOWN_TABLES}),
    )
    (out / REPORT_NAME).write_text(page, encoding="utf-8")
    (out / AIRSPACE_NAME).write_bytes(airspace_file(result.as_json))
