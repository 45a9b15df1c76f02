"""`aerorig report`"""

from os.path import realpath
from pathlib import Path
from typing import Annotated

import typer

from aerorig.core.errors import UsageError
from aerorig.evidence.folder import output_folder


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle, finished or not.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the files.")],
) -> None:
    """Derive the report, results and capture again from a bundle's log, as after a kill."""
    from aerorig.campaigns.folder import MANIFEST_NAME
    from aerorig.evidence.airspace import AIRSPACE_NAME
    from aerorig.evidence.audit import audit
    from aerorig.evidence.derive import derive_results
    from aerorig.report.airspace.run import write_airspace_report
    from aerorig.report.bundle import write_derived
    from aerorig.report.pages import REPORT_NAME

    if Path(realpath(out)).is_relative_to(realpath(folder)):
        raise UsageError("a bundle is never changed; give --out a folder outside it")
    if (folder / MANIFEST_NAME).exists():
        raise UsageError(
            f"{folder} is a campaign, which keeps no log to make a report from. Its report is "
            "written when it ends; to finish it, repeat `aerorig campaign` with this --out"
        )
    is_airspace = (folder / AIRSPACE_NAME).exists()
    if not is_airspace:
        derive_results(folder)  # What is refused should leave no folder behind.
    if differences := audit(folder):
        print(*differences, "NO REPORT: the results do not follow from the log", sep="\n")
        raise typer.Exit(1)
    if is_airspace:
        write_airspace_report(folder, output_folder(out))
        print(f"Report: {out / REPORT_NAME}")
        return
    results = write_derived(folder, output_folder(out))
    print(f"{results.verdict.upper()}: {results.tally}. Report: {out / REPORT_NAME}")
