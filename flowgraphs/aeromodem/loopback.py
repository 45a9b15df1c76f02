"""The transmitter, channel and receiver blocks, joined up and run in the caller's thread."""

import os
from collections.abc import Sequence
from typing import Self

from aeromodem import _native
from aeromodem.bursts import Arrival, Frame
from aeromodem.channel import make_scene
from aeromodem.fading import Fading
from aeromodem.waveforms import Waveform


class Loopback:
    """Carries bursts through the real modem. Use it from one thread at a time."""

    def __init__(self, waveform: Waveform) -> None:
        self.waveform = waveform
        self._blocks: _native.Loopback | None = _native.Loopback(waveform.modem)
        self._process = os.getpid()

    def carry(
        self,
        arrivals: Sequence[Arrival],
        *,
        seed: int,
        snr_db: float | None = None,
        fading: Fading | None = None,
        blanked: Sequence[tuple[float, float]] = (),
    ) -> list[Frame]:
        """The frames that a receiver decodes from these bursts, told nothing about them.

        The bursts are summed, noise is added unless `snr_db` is None, and the `blanked` intervals
        are silenced. The SNR is that of a 0 dB arrival. All times are on the caller's clock. The
        same arguments give the same result, whatever was carried before.
        """
        if self._blocks is None:
            raise RuntimeError("this loopback is closed")
        if (
            os.getpid() != self._process
        ):  # a fork shares GNU Radio's buffers, and does not copy them
            raise RuntimeError("this loopback belongs to another process; open one after the fork")
        if not arrivals:
            return []
        scene = make_scene(self.waveform, arrivals, seed, snr_db, fading, blanked)
        try:
            return self._blocks.carry(scene, [arrival.burst for arrival in arrivals])
        except BaseException:
            self.close()  # or this scene's frames would be taken for the next one's
            raise

    def close(self) -> None:
        self._blocks = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
