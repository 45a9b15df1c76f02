"""Keywords that measure the radios themselves, and propose the bench file's values."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w
from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn

from aeromodem.errors import LoopTestError
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_host import describe_host
from aerorig.core.errors import BenchError, LackingError, UsageError
from aerorig.core.settings import unknown
from aerorig.events import RadiosDiagnosed, RadioTopic
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.scenarios.radio_check import RadioCheck
from aerorig.suites.bursts import BURSTS_FOLDER

PROPOSALS_NAME = "proposed-bench.toml"
_SPOILT = {"snr_db": 12.0, "delay_s": 0.2, "sensitivity_loss_db": None}


class RadioKeywords(Keywords):
    @rig_keyword
    def measure_radios(self, topic: RadioTopic) -> dict[str, Any]:
        """Measures the link's radios with single bursts, and returns the measurements.

        ``topic`` is ``signal`` (delay, frequency error and quality), ``lead`` or ``sensitivity``.
        The values proposed for the bench file become the test's message, and are kept in the
        bundle's ``proposed-bench.toml``.

        | `Measure Radios`                       | signal |    |
        | `Radio Measurement Should Be At Least` | snr_db | 35 |
        """
        context, link = self.context, self.context.link
        if not (isinstance(link, RadioLink) and link.name in context.bench.file.radio.by_link):
            raise LackingError(f"the bench names no radios for the {link.name} link")
        logger.info(f"Measuring the {topic} of the {link.name.upper()} radios")
        try:
            check = RadioCheck(context.bench, context.run.log, link, context.next_seed())
            context.run.recorder.relies_on(check.record)
            result = check.measure(topic)
        except BenchError as fault:
            self._diagnose(link, fault)
            raise
        self._diagnose(link, None)
        context.scope.radio_figures = figures = {k: v for k, v in result.items() if k != "proposed"}
        self._report(link, figures, result.get("proposed", {}))
        return result

    @rig_keyword
    def radio_measurement_should_be_at_most(self, name: str, limit: int | float) -> None:
        """A figure of the latest `Measure Radios` is at most ``limit``. A missing one fails."""
        value = self._figure(name)
        holds = value is not None and value <= limit
        self.context.check(name, value, "at most", limit, holds, of="rig")

    @rig_keyword
    def radio_measurement_should_be_at_least(self, name: str, limit: int | float) -> None:
        """A figure of the latest `Measure Radios` is at least ``limit``. A missing one fails."""
        value = self._figure(name)
        holds = value is not None and value >= limit
        self.context.check(name, value, "at least", limit, holds, of="rig")

    @rig_keyword
    def spoil_radio_measurements(self) -> None:
        """Gives the checks the figures of bad radios, in place of `Measure Radios`."""
        self.context.scope.radio_figures = _SPOILT

    def _figure(self, name: str) -> float | None:
        if not (figures := self.context.scope.radio_figures):
            raise UsageError("the radios have not been measured yet; use `Measure Radios` first")
        if name not in figures:
            raise UsageError(unknown("radio measurement", name, figures))
        return figures[name]

    def _report(self, link: RadioLink, figures: dict[str, Any], proposed: dict[str, Any]) -> None:
        words = ", ".join(f"{name} {value}" for name, value in figures.items())
        if proposed:
            settings = "; ".join(f"{key} = {_as_toml(value)}" for key, value in proposed.items())
            words += f". Proposed for [radio.{link.name}]: {settings}"
        logger.info(words)
        if self.context.run.recorder.proof.test:
            BuiltIn().set_test_message(words)
        if proposed and (folder := self.context.run.log.folder):
            path = folder / PROPOSALS_NAME
            tables = tomllib.loads(path.read_text())["radio"] if path.exists() else {}
            tables[link.name] = tables.get(link.name, {}) | proposed
            path.write_text(tomli_w.dumps({"radio": tables}))

    def _diagnose(self, link: RadioLink, fault: BenchError | None) -> None:
        run, cause = self.context.run, fault and fault.__context__
        recording = None
        if run.log.folder and isinstance(cause, LoopTestError) and cause.samples is not None:
            name = f"loop-test-{link.name}-{run.recorder.proof.test or 'set-up'}"
            recording = _record(run.log.folder, name, link, cause)
        run.log.write(
            RadiosDiagnosed(
                link=link.name,
                fault=fault and str(fault),
                host=describe_host(),
                driver_output=run.bench.radios.driver_output,
                recording=recording,
            )
        )


def _record(folder: Path, name: str, link: RadioLink, failure: LoopTestError) -> str:
    import sigmf

    from aeromodem.waveforms import waveform

    assert failure.samples is not None
    data = folder / BURSTS_FOLDER / f"{name}.sigmf-data"
    data.parent.mkdir(exist_ok=True)
    data.write_bytes(failure.samples.astype("<c8").tobytes())
    facts = {
        "core:datatype": "cf32_le",
        "core:sample_rate": waveform(link.waveform).sample_rate_hz,
        "core:recorder": "aerorig",
        "core:description": f"The receiver's input, centred on the signal, when {failure}",
    }
    recording = sigmf.SigMFFile(data_file=data, global_info=facts)
    recording.add_capture(0)
    recording.tofile(data.with_suffix(".sigmf-meta"), overwrite=True)
    return f"{BURSTS_FOLDER}/{name}.sigmf-meta"


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {each:g}" for key, each in value.items()) + " }"
    return f"{value:g}"
