"""`aerorig modem`. Each command imports aeromodem itself, as GNU Radio is slow to load."""

import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from aerorig.air.usrp import require_gnu_radio

app = typer.Typer(help="Use the VDL Mode 2 and HFDL modems on their own.", no_args_is_help=True)
app.callback()(require_gnu_radio)

WaveformName = Annotated[
    str, typer.Option("--waveform", metavar="vdl2|hfdl", help="The air interface.")
]
FormatName = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="cs16|cf32|cu8", help="The form of raw samples, if the name hides it."
    ),
]
SampleRate = Annotated[
    str | None, typer.Option(metavar="HZ", help="Samples a second, such as 48000, 48k or 1.05M.")
]
BitRate = Annotated[
    int | None,
    typer.Option("--rate", metavar="BIT/S", help="HFDL: 300, 600, 1200 or 1800 [default: 1800]."),
]
Slots = Annotated[
    int | None,
    typer.Option(metavar="1|2", help="HFDL: the burst's length [default: as few as fit]."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON lines.")]


@app.command()
def encode(
    frames: Annotated[
        list[str],
        typer.Argument(metavar="HEX...", help="AVLC frames with their FCS, or one HFDL PDU."),
    ],
    waveform_name: WaveformName,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The file to write: raw I/Q, .wav or .sigmf-meta.")
    ],
    format_name: FormatName = None,
    sample_rate: SampleRate = None,
    bit_rate: BitRate = None,
    slots: Slots = None,
    as_json: AsJson = False,
) -> None:
    """Write frames to an IQ file, as one burst."""
    from aeromodem import listing, notation
    from aeromodem.bursts import Burst
    from aeromodem.encode import encode_file
    from aeromodem.waveforms import waveform

    with _progress("Encoding") as progress:
        encoded = encode_file(
            waveform(waveform_name),
            Burst(notation.parse_frames(frames), bit_rate, slots),
            out,
            format_name=format_name,
            sample_rate_hz=_hz(sample_rate, "a sample rate"),
            progress=progress,
        )
    print((listing.encoded_json if as_json else listing.encoded_text)(out, encoded))


@app.command()
def decode(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Raw I/Q, WAV or SigMF; - is standard input.")
    ],
    waveform_name: WaveformName,
    format_name: FormatName = None,
    sample_rate: SampleRate = None,
    offset: Annotated[
        str | None,
        typer.Option(
            metavar="HZ",
            help="The channel's distance above the recording's centre, as in -25k [default: 0].",
        ),
    ] = None,
    frequency: Annotated[
        str | None,
        typer.Option(
            metavar="HZ",
            help="The channel, such as 136.975M, if a SigMF recording states its own centre. "
            "Its captures that don't reach the channel are passed over.",
        ),
    ] = None,
    swap_iq: Annotated[
        bool, typer.Option("--swap-iq", help="The file has Q before I, which mirrors its spectrum.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print the frames in an IQ file whose checksums hold."""
    from aeromodem import listing
    from aeromodem.decode import decode_file
    from aeromodem.waveforms import waveform

    with _progress("Decoding") as progress:
        for frame in decode_file(
            waveform(waveform_name),
            file,
            format_name=format_name,
            sample_rate_hz=_hz(sample_rate, "a sample rate"),
            offset_hz=_hz(offset, "an offset"),
            frequency_hz=_hz(frequency, "a frequency"),
            swap_iq=swap_iq,
            progress=progress,
            advise=lambda advice: print(advice, file=sys.stderr, flush=True),
        ):
            print((listing.frame_json if as_json else listing.frame_text)(frame), flush=True)


@app.command()
def curve(
    waveform_name: WaveformName,
    snr: Annotated[
        list[str] | None,
        typer.Option(
            metavar="DB",
            help="The points to measure, such as 15 or 14,15,16 or 12:18:0.5. On VDL2 they are "
            "Es/N0 [default: the waveform's range of interest].",
        ),
    ] = None,
    frames: Annotated[
        int, typer.Option(metavar="N", help="How many frames to send at each SNR.")
    ] = 200,
    octets: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="A frame's whole length [default: 249 on VDL2; 64, 128, 256 or 400 on HFDL, "
            "by rate].",
        ),
    ] = None,
    carrier_offset: Annotated[
        float, typer.Option(metavar="HZ", help="Each burst's frequency error, with a random sign.")
    ] = 0,
    clock_offset: Annotated[
        float, typer.Option(metavar="PPM", help="Each burst's clock error, with a random sign.")
    ] = 0,
    channel: Annotated[
        str, typer.Option(metavar="NAME", help="White noise, or on HFDL fading such as ccir-poor.")
    ] = "awgn",
    bit_rate: BitRate = None,
    slots: Slots = None,
    seed: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Fixes each point, whichever others are run [default: drawn]."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the frame error rate against SNR, in loopback."""
    from aeromodem import listing, notation
    from aeromodem.curve import Conditions, measure_curve
    from aeromodem.waveforms import waveform

    chosen = waveform(waveform_name)
    snrs_db = notation.parse_numbers(",".join(snr)) if snr else chosen.curve_snrs_db
    seed = secrets.randbits(32) if seed is None else seed
    conditions = Conditions(
        seed, frames, octets, bit_rate, slots, channel, carrier_offset, clock_offset
    )
    with _progress("Measuring") as progress:
        for number, point in enumerate(measure_curve(chosen, snrs_db, conditions, progress)):
            if as_json:
                print(listing.point_json(chosen, conditions, point), flush=True)
                continue
            if number == 0:
                print(listing.curve_heading(chosen, conditions, point))
            print(listing.point_text(point), flush=True)


def _hz(text: str | None, what: str) -> float | None:
    from aeromodem.notation import parse_hz

    return None if text is None else parse_hz(text, what)


@contextmanager
def _progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # only then must lines be printed above the bar
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
