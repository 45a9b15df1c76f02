"""Prints the receivers' sensitivities beside theory and the public decoders, and draws them."""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from rich.progress import track

from aeromodem.curve import Conditions, Point, measure_curve
from aeromodem.fading import PRESETS
from aeromodem.waveforms import waveform
from ci.modems import theory
from ci.modems.recordings import PUBLIC_DECODERS, decoded_by_public, has_public_decoder, record

PUBLIC_BURSTS = 40
PUBLIC_MARGIN_DB = 6


@dataclass(frozen=True)
class Case:
    panel: str
    label: str
    waveform: str
    conditions: Conditions
    error_rate: float
    required_db: float
    snrs_db: list[float]


@dataclass(frozen=True)
class Curve:
    case: Case
    points: list[Point]
    textbook: list[float]


def cases(bursts: int) -> list[Case]:
    vhf = Conditions(1, 4 * bursts, 249, carrier_offset_hz=800, clock_offset_ppm=50)
    found = [Case("VDL2", "249 octets", "vdl2", vhf, 0.1, 15, [13, 13.5, 14, 14.5, 15, 15.5, 16])]
    for panel, channel, required, steps_db in [
        ("HFDL, white noise", "awgn", (-5.5, -2.5, 1, 5), (-2, -1.5, -1, -0.5, 0, 0.5, 1)),
        ("HFDL, 2 ms and 1 Hz", "ccir-poor", (0, 3, 6, 10), (-4, -3, -2, -1, 0)),
    ]:
        for bit_rate, required_db in zip((300, 600, 1200, 1800), required, strict=True):
            hf = Conditions(1, bursts, None, bit_rate, 1, channel, 40, 20)
            snrs_db = [required_db + step_db for step_db in steps_db]
            found.append(Case(panel, f"{bit_rate} bit/s", "hfdl", hf, 0.05, required_db, snrs_db))
    return found


def measure(case: Case) -> Curve:
    given = case.conditions
    points = list(measure_curve(waveform(case.waveform), case.snrs_db, given))
    fading = PRESETS.get(given.channel)
    textbook = [
        theory.hfdl_error_rate(point.snr_db, point.sent, given.bit_rate, point.octets, fading)
        if given.bit_rate
        else theory.vdl2_error_rate(point.snr_db, point.sent)
        for point in points
    ]
    return Curve(case, points, textbook)


def crossing(case: Case, error_rates: Sequence[float]) -> str:
    """The highest SNR at which the curve crosses the case's error rate, on a logarithmic scale."""
    if error_rates[-1] > case.error_rate:
        return f"over {case.snrs_db[-1]:g} dB"
    logs = np.log(np.maximum(error_rates, 1 / case.conditions.bursts))
    for (high_db, low), (low_db, high) in pairwise(
        zip(case.snrs_db[::-1], logs[::-1], strict=True)
    ):
        if high > np.log(case.error_rate):
            return f"{np.interp(np.log(case.error_rate), [low, high], [high_db, low_db]):.1f} dB"
    return f"under {case.snrs_db[0]:g} dB"


def public_shares(case: Case) -> str:
    modem, name = waveform(case.waveform), PUBLIC_DECODERS[case.waveform]
    if not has_public_decoder(modem):
        return f"{name} is not on the path"
    # Offsets cost dumphfdl most of its bursts, which would hide its sensitivity.
    conditions = replace(
        case.conditions, bursts=PUBLIC_BURSTS, carrier_offset_hz=0, clock_offset_ppm=0
    )
    with tempfile.TemporaryDirectory() as folder:
        there, above = (
            decoded_by_public(record(Path(folder), modem, conditions, snr_db))
            for snr_db in (case.required_db, case.required_db + PUBLIC_MARGIN_DB)
        )
    return (
        f"{name}, with no offsets, {there} of {PUBLIC_BURSTS}, "
        f"and {above} with {PUBLIC_MARGIN_DB} dB more"
    )


def describe(curve: Curve) -> str:
    case = curve.case
    required = curve.points[case.snrs_db.index(case.required_db)]
    return (
        f"{case.panel}, {case.label}: {1 - case.error_rate:.0%} at "
        f"{crossing(case, [point.error_rate for point in curve.points])}, "
        f"textbook {crossing(case, curve.textbook)}; {sum(p.wrong for p in curve.points)} wrong\n"
        f"  at the required {case.required_db:g} dB: {required.decoded} of {required.sent}; "
        f"{public_shares(case)}"
    )


def draw(curves: Sequence[Curve], path: Path) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplot_mosaic([[*dict.fromkeys(c.case.panel for c in curves)]], sharey=True)
    for curve in curves:
        case, axes = curve.case, panels[curve.case.panel]
        measured = [point.error_rate or np.nan for point in curve.points]
        (line,) = axes.semilogy(case.snrs_db, measured, ".-", label=case.label)
        textbook = [error_rate or np.nan for error_rate in curve.textbook]
        axes.plot(case.snrs_db, textbook, "--", color=line.get_color(), linewidth=1)
        axes.plot(case.required_db, case.error_rate, "x", color=line.get_color())
        axes.set(title=case.panel, xlabel=f"{waveform(case.waveform).snr_name}, dB", ylim=(1e-3, 1))
        axes.legend(fontsize="small", loc="lower left", ncols=2)
    figure.supylabel("Share of frames lost", fontsize="medium")
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "aerorig"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bursts", type=int, default=1000, help="a point; VDL2 sends four times it"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    given = parser.parse_args()
    if given.bursts < 1:
        parser.error("--bursts must be at least 1")

    curves = []
    for case in track(cases(given.bursts), "Curves", transient=True):
        curves.append(measure(case))
        print(describe(curves[-1]), flush=True)
    points = [point for curve in curves for point in curve.points]
    print(f"Wrong frames: {sum(p.wrong for p in points)} in {sum(p.sent for p in points):,} bursts")
    if given.plot:
        draw(curves, given.plot)


if __name__ == "__main__":
    main()
