"""What a check of the radios leaves in the bundle: its proposals, and what explains a fault."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from aeromodem.errors import LoopTestError
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_host import describe_host
from aerorig.core.errors import BenchError
from aerorig.events import RadiosDiagnosed
from aerorig.suites.bursts import BURSTS_FOLDER, begin_recording
from aerorig.suites.run import SuiteRun

PROPOSALS_NAME = "proposed-bench.toml"


def keep_proposals(folder: Path, link: RadioLink, proposed: dict[str, Any], bench: Bench) -> None:
    path = folder / PROPOSALS_NAME
    tables = tomllib.loads(path.read_text("utf-8"))["radio"] if path.exists() else {}
    tables[link.name] = tables.get(link.name, {}) | proposed
    origins = (
        bench.radios.notice(name) or f"the {name.upper()} radios are real" for name in tables
    )
    comments = "".join(f"# {each}\n" for each in origins)
    path.write_text(comments + tomli_w.dumps({"radio": tables}), "utf-8")


def diagnose(run: SuiteRun, link: RadioLink, fault: BenchError | None) -> None:
    cause, folder = fault and fault.__context__, run.log.folder
    recording = (
        _record(folder, link, cause) if folder and isinstance(cause, LoopTestError) else None
    )
    run.log.write(
        RadiosDiagnosed(
            link=link.name,
            fault=fault and str(fault),
            host=describe_host(),
            driver_output=run.bench.radios.driver_output,
            recording=recording,
        )
    )


def _record(folder: Path, link: RadioLink, failure: LoopTestError) -> str | None:
    from aeromodem.waveforms import waveform

    if failure.samples is None:
        return None
    number = 1 + len(list(folder.glob(f"{BURSTS_FOLDER}/loop-test-*.sigmf-meta")))
    name = f"{BURSTS_FOLDER}/loop-test-{number}-{link.name}.sigmf-meta"
    facts = {"core:description": f"The receiver's input, centred on the signal, when {failure}"}
    rate_hz = waveform(link.waveform).sample_rate_hz
    recording = begin_recording(folder / name, failure.samples, rate_hz, facts)
    recording.add_capture(0)
    recording.tofile(folder / name)
    return name
