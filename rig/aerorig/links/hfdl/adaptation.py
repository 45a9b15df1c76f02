"""Chooses a sender's rate from what got through."""

from collections.abc import Iterable

from aerorig.links.hfdl.parameters import HfdlParameters


class RateControl:
    """Moves one step on each report. A fixed rate has no step to move to."""

    def __init__(self, parameters: HfdlParameters) -> None:
        self._parameters = parameters
        self._step = 0
        self._good_reports = 0
        self._reports_needed = 1
        self._on_trial = False

    @property
    def rate(self) -> int:
        return self._parameters.rates[self._step]

    def report(self, outcomes: Iterable[tuple[int, bool]]) -> None:
        """Take the rate and fate of each LPDU of one report. Only the present rate's count."""
        arrived = [ok for rate, ok in outcomes if rate == self.rate]
        if not arrived:
            return
        share = sum(arrived) / len(arrived)
        failed = share < self._parameters.rate_down_share
        if self._on_trial:
            # Each failed trial costs a frame of data, so a rate that failed is tried less often.
            longer = min(2 * self._reports_needed, self._parameters.rate_up_wait_reports)
            self._reports_needed = longer if failed else 1
            self._on_trial = False
        good = share >= self._parameters.rate_up_share
        self._good_reports = self._good_reports + 1 if good else 0
        if failed:
            self._step = max(self._step - 1, 0)
        elif self._good_reports >= self._reports_needed and self.rate < self._parameters.rates[-1]:
            self._step += 1
            self._good_reports = 0
            self._on_trial = True
