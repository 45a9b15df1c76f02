"""Keywords that measure the radios themselves, and propose the bench file's values."""

from typing import Any

from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn

from aerorig.bench.link_settings import RadioLink
from aerorig.core.errors import BenchError, LackingError, UsageError
from aerorig.core.settings import unknown
from aerorig.events import RadioTopic
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.scenarios.radio_check import RadioCheck, attenuated
from aerorig.suites.radio_notes import diagnose, keep_proposals

_SPOILT = {"snr_db": 12.0, "delay_s": 0.2, "sensitivity_loss_db": None}


class RadioKeywords(Keywords):
    @rig_keyword
    def measure_radios(self, topic: RadioTopic) -> dict[str, Any]:
        """Measures the link's radios with single bursts, and returns the measurements.

        ``topic`` is ``signal`` (delay, frequency error and quality), ``lead``, ``sensitivity``, or
        ``cable`` (how far the signal falls when a programmable attenuator is set to 10 dB).
        The values proposed for the bench file become the test's message, and are kept in the
        bundle's ``proposed-bench.toml``.

        | `Measure Radios`                       | signal |    |
        | `Radio Measurement Should Be At Least` | snr_db | 35 |
        """
        context, link = self.context, self.context.link
        if not (isinstance(link, RadioLink) and link.name in context.bench.file.radio.by_link):
            raise LackingError(f"the bench names no radios for the {link.name} link")
        if topic == "cable":
            link = attenuated(link, context.bench.file.radio.by_link[link.name])
        logger.info(f"Measuring the {topic} of the {link.name.upper()} radios")
        try:
            check = RadioCheck(context.bench, context.run.log, link, context.next_seed())
            context.run.recorder.relies_on(check.record)
            result = check.measure(topic)
        except BenchError as fault:
            diagnose(context.run, link, fault)
            raise
        diagnose(context.run, link, None)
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
            keep_proposals(folder, link, proposed, self.context.bench)


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {each:g}" for key, each in value.items()) + " }"
    return f"{value:g}"
