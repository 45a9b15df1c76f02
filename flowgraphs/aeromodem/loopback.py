"""Transmitter, channel and receiver in one running flowgraph."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from gnuradio import gr

from aeromodem import _native
from aeromodem.bursts import Arrival, Frame
from aeromodem.channel import make_scene
from aeromodem.fading import Fading
from aeromodem.waveforms import Waveform

# Far more than any scene takes. It turns a block that has died into an error, not a hang.
_PATIENCE_S = 120
# Half of it holds most bursts whole, so each thread is woken once for a burst.
_BUFFER_SAMPLES = 40_960


class Loopback:
    """Carries bursts through the real modem. Use it from one thread at a time."""

    def __init__(self, waveform: Waveform) -> None:
        self.waveform = waveform
        self._transmitter = _native.TransmitterBlock(waveform.modem, waveform.sample_rate_hz, 1.0)
        self._channel = _native.ChannelBlock(waveform.modem)
        self._sink = _native.FrameSink()
        receiver = _native.ReceiverBlock(waveform.modem)

        for block in (self._transmitter, self._channel):
            block.set_min_output_buffer(0, _BUFFER_SAMPLES)

        flowgraph = gr.top_block("loopback")
        flowgraph.connect(self._transmitter, self._channel, receiver)
        flowgraph.msg_connect(receiver, "frames", self._sink, "frames")
        flowgraph.start()
        self._stop = weakref.finalize(self, _stop, flowgraph)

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
        if not self._stop.alive:
            raise RuntimeError("this loopback is closed")
        if not arrivals:
            return []
        scene = make_scene(self.waveform, arrivals, seed, snr_db, fading, blanked)
        try:
            start_s = self._channel.expect(scene)
            for arrival in arrivals:
                self._transmitter.send(arrival.burst)
            self._wait_for_end()
        except BaseException:
            self.close()  # or this scene's frames would be taken for the next one's
            raise
        return [replace(frame, time_s=start_s + frame.time_s) for frame in self._sink.take()]

    def _wait_for_end(self) -> None:
        # Short waits let Python handle Ctrl-C.
        if not any(self._sink.wait_for_end(1.0) for _ in range(_PATIENCE_S)):
            raise RuntimeError("the loopback flowgraph has stopped answering")

    def close(self) -> None:
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _stop(flowgraph: gr.top_block) -> None:
    flowgraph.stop()
    flowgraph.wait()
