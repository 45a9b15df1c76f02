"""From a file of samples to frames, in memory that does not grow with the file."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from aeromodem.bursts import Frame
from aeromodem.errors import InputError
from aeromodem.files import formats
from aeromodem.resampler import downconverter
from aeromodem.waveforms import Samples, Waveform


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
    converter, receiver = downconverter(waveform, sample_rate_hz), waveform.modem.make_receiver()
    for piece in pieces:
        yield from receiver.push(converter.push(piece))
    yield from receiver.push(converter.finish())
    yield from receiver.finish()
