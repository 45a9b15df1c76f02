"""From a file of samples to frames, in memory that does not grow with the file."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from gnuradio import gr

from aeromodem import _native
from aeromodem.bursts import Frame
from aeromodem.errors import InputError
from aeromodem.files import formats
from aeromodem.resampler import Resampler
from aeromodem.waveforms import Samples, Waveform

# Far more than any piece takes. It turns a block that has died into an error, not a hang.
_PATIENCE_S = 120


def decode_file(
    waveform: Waveform,
    path: Path,
    *,
    format_name: str | None = None,
    sample_rate_hz: float | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Frame]:
    """The intact frames in a file. If its end is missing, an InputError follows the last."""
    recording = formats.read(path, format_name)
    rate_hz = recording.sample_rate_hz if sample_rate_hz is None else sample_rate_hz
    if rate_hz is None:
        raise InputError(
            f"the sample rate of {path} is unknown; give it with --sample-rate, "
            f"such as {waveform.file_rate_hz:.0f}, or use a WAV or SigMF file that states it"
        )
    # One channel is enough only for a signal that lies wholly above 0 Hz.
    if recording.real and waveform.centre_hz < waveform.half_bandwidth_hz:
        raise InputError(f"{path} is mono; {waveform.name} needs two channels, I and Q")

    def pieces() -> Iterator[Samples]:
        done = 0
        for piece in recording.pieces:
            yield piece
            done += len(piece)
            progress(done, recording.length)

    yield from (frame for frame in decode_samples(waveform, pieces(), rate_hz) if frame.intact)
    if recording.cut_short:
        raise InputError(f"{path} is truncated: {recording.cut_short}")


def decode_samples(
    waveform: Waveform, pieces: Iterable[Samples], sample_rate_hz: float
) -> Iterator[Frame]:
    """The frames in a signal centred on `waveform.centre_hz`, timed from its first sample."""
    source, sink = _native.SampleSource(), _native.FrameSink()
    resampler = Resampler(waveform, sample_rate_hz)
    receiver = _native.ReceiverBlock(waveform.modem, pace=resampler.pace)
    flowgraph = gr.top_block("decode")
    flowgraph.connect(source, resampler, receiver)
    flowgraph.msg_connect(receiver, "frames", sink, "frames")

    def feed(piece: Samples) -> None:
        if not any(source.offer(piece, 1.0) for _ in range(_PATIENCE_S)):
            raise RuntimeError("the receiving flowgraph has stopped taking samples")

    flowgraph.start()
    try:
        feed(np.zeros(resampler.lag_samples, np.complex64))
        for piece in pieces:
            # The filter would smear one bad sample over several symbols.
            feed(np.where(np.isfinite(piece), piece, np.complex64(0)))
            yield from sink.take()
        feed(np.zeros(2 * resampler.lag_samples, np.complex64))
        source.close()
        flowgraph.wait()
    finally:
        flowgraph.stop()
        flowgraph.wait()
    yield from sink.take_last()
