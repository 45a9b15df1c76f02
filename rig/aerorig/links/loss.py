"""Random loss, independent or in runs (Gilbert's two-state model)."""

from random import Random


class Loss:
    def __init__(self, share: float, mean_run: float | None, random: Random) -> None:
        """Lose `share` of all packets, `mean_run` in a row on average, or else independently."""
        self._random = random
        self._after_loss = self._after_arrival = self._chance = share
        if mean_run is not None:
            self._after_loss = 1 - 1 / mean_run
            self._after_arrival = share / (mean_run * (1 - share))

    def next_is_lost(self) -> bool:
        lost = self._random.random() < self._chance
        self._chance = self._after_loss if lost else self._after_arrival
        return lost
