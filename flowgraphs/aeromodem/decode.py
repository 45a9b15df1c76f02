"""From a file of samples to frames, in memory that does not grow with the file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from aeromodem import tuning
from aeromodem.bursts import Frame
from aeromodem.errors import InputError
from aeromodem.files import formats
from aeromodem.files.recording import Recording, TruncatedError
from aeromodem.resampler import downconverter
from aeromodem.waveforms import Samples, Waveform


@dataclass(frozen=True)
class _Channel:
    recording: Recording
    waveform: Waveform
    rate_hz: float


class _Decoder:
    def __init__(self, waveform: Waveform, sample_rate_hz: float) -> None:
        self._converter = downconverter(waveform, sample_rate_hz)
        self._receiver = waveform.modem.make_receiver()

    def push(self, piece: Samples) -> list[Frame]:
        return self._receiver.push(self._converter.push(piece))

    def finish(self) -> list[Frame]:
        return self._receiver.push(self._converter.finish()) + self._receiver.finish()


def decode_file(
    waveform: Waveform,
    path: Path,
    *,
    format_name: str | None = None,
    sample_rate_hz: float | None = None,
    offset_hz: float | None = None,
    frequency_hz: float | None = None,
    swap_iq: bool = False,
    progress: Callable[[int, int | None], None] = lambda done, total: None,
    advise: Callable[[str], None] | None = None,
) -> Iterator[Frame]:
    """The intact frames in a file. If its end is missing, an InputError follows the last.

    `advise` is told why there may be no frames. With it, I and Q are also tried the other way
    round until the first frame comes.
    """
    name = formats.name_of(path)
    try:
        recordings = formats.read(path, format_name)
        channels = _channels(waveform, recordings, name, sample_rate_hz, offset_hz, frequency_hz)
        total = sum(each.recording.length or 0 for each in channels) or None
        reading = _Reading(name, swap_iq, lambda done: progress(done, total), advise)
        for channel in channels:
            yield from reading.frames(channel)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"cannot read {error.filename or name}: {cause}") from None
    reading.conclude(recordings[0])


def decode_samples(
    waveform: Waveform, pieces: Iterable[Samples], sample_rate_hz: float
) -> Iterator[Frame]:
    """The frames in a signal centred on `waveform.centre_hz`, timed from its first sample."""
    decoder = _Decoder(waveform, sample_rate_hz)
    for piece in pieces:
        yield from decoder.push(piece)
    yield from decoder.finish()


def _channels(
    waveform: Waveform,
    recordings: list[Recording],
    name: str,
    sample_rate_hz: float | None,
    offset_hz: float | None,
    frequency_hz: float | None,
) -> list[_Channel]:
    """Pass over the recordings that were tuned elsewhere, unless all were."""
    if offset_hz is not None and frequency_hz is not None:
        raise InputError("give --offset or --frequency, not both")
    for _, stretches in groupby(recordings, lambda each: each.name) if frequency_hz is None else ():
        if len(tunings := {each.frequency_hz for each in stretches} - {None}) > 1:
            listed = ", ".join(f"{each / 1e6:.10g}M" for each in sorted(filter(None, tunings)))
            raise InputError(f"{name} was tuned to {listed}; choose a channel with --frequency")
    channels, misses = [], []
    for each in recordings:
        label = f"{each.name} in {name}" if each.name else name
        rate_hz = each.sample_rate_hz if sample_rate_hz is None else sample_rate_hz
        if rate_hz is None:
            raise InputError(
                f"the sample rate of {label} is unknown; give it with --sample-rate, "
                f"such as {waveform.file_rate_hz:.0f}, or use a WAV or SigMF file that states it"
            )
        if frequency_hz is not None:
            offset_hz = tuning.channel_offset_hz(each, label, frequency_hz)
        try:
            moved = tuning.tuned(waveform, each, label, rate_hz, offset_hz or 0)
            channels.append(_Channel(each, moved, rate_hz))
        except tuning.OutOfBandError as miss:
            misses.append(miss)
    if not channels:
        raise misses[0]
    return channels


@dataclass
class _Reading:
    """One pass over a file's recordings."""

    name: str
    swap_iq: bool
    progress: Callable[[int], None]
    advise: Callable[[str], None] | None
    """None once there is a frame, or the advice has been given."""
    done: int = 0
    cut_short: str | None = None

    def frames(self, channel: _Channel) -> Iterator[Frame]:
        recording = channel.recording
        decoder, mirror = (_Decoder(channel.waveform, channel.rate_hz) for _ in range(2))
        for piece in self._pieces(recording):
            yield from self._intact(decoder.push(piece), channel)
            if self.advise and not recording.real:
                self._point_out_swap(mirror.push(piece.conj()))
        yield from self._intact(decoder.finish(), channel)
        self._point_out_swap(mirror.finish())

    def conclude(self, first: Recording) -> None:
        if self.advise:
            self.advise(
                f"No frames in {self.name}. If it should hold some, check its format and sample "
                f"rate. For a channel away from its centre{tuning.centre_note(first)}, give "
                f"{'--frequency' if first.frequency_hz else '--offset'}."
            )
        if self.cut_short:
            raise InputError(self.cut_short)

    def _pieces(self, recording: Recording) -> Iterator[Samples]:
        try:
            for piece in recording.pieces:
                # Swapping I and Q mirrors the spectrum, as this does, and turns the phase.
                yield piece.conj() if self.swap_iq else piece
                self.done += len(piece)
                self.progress(self.done)
        except TruncatedError as error:
            self.cut_short = f"{recording.name or self.name} is truncated: {error}"

    def _intact(self, frames: list[Frame], channel: _Channel) -> Iterator[Frame]:
        start_s, name = channel.recording.first_sample / channel.rate_hz, channel.recording.name
        is_whole_file = start_s == 0 and name is None
        for frame in (each for each in frames if each.intact):
            self.advise = None
            if is_whole_file:
                yield frame
            else:
                yield replace(frame, time_s=start_s + frame.time_s, recording=name)

    def _point_out_swap(self, mirrored: list[Frame]) -> None:
        if self.advise and any(frame.intact for frame in mirrored):
            self.advise(
                f"No frames so far in {self.name}, but one decodes with I and Q swapped. "
                f"Run again {'without' if self.swap_iq else 'with'} --swap-iq."
            )
            self.advise = None
