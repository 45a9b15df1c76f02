"""The modems' results as lines of text and of JSON."""

import json
from dataclasses import asdict
from pathlib import Path

from aeromodem.bursts import Frame
from aeromodem.curve import Conditions, Point
from aeromodem.encode import Encoded
from aeromodem.waveforms import Waveform

_JSON_VERSION = 1


def frame_json(frame: Frame) -> str:
    return _json(
        hex=frame.data.hex(),
        time_s=round(frame.time_s, 6),
        snr_db=round(frame.snr_db, 1),
        carrier_offset_hz=round(frame.carrier_offset_hz, 1),
        corrections=frame.corrections,
        bit_rate=frame.bit_rate,
        slots=frame.slots,
        **({"recording": frame.recording} if frame.recording else {}),
    )


def frame_text(frame: Frame) -> str:
    return (f"{frame.recording}  " if frame.recording else "") + (
        f"{frame.time_s:11.6f} s  {frame.snr_db:5.1f} dB  {frame.carrier_offset_hz:+z5.0f} Hz  "
        f"{frame.bit_rate} bit/s  {frame.corrections} corrected  {frame.data.hex()}"
    )


def encoded_json(path: Path, encoded: Encoded) -> str:
    return _json(path=str(path), **asdict(encoded))


def encoded_text(path: Path, encoded: Encoded) -> str:
    return (
        f"Wrote {path}: {encoded.samples} {encoded.format} samples at "
        f"{encoded.sample_rate_hz:.10g} Hz, with a burst of {encoded.burst_duration_s:.4f} s "
        f"from {encoded.burst_start_s} s"
    )


def point_json(waveform: Waveform, conditions: Conditions, point: Point) -> str:
    return _json(
        mode="loopback",
        waveform=waveform.name,
        seed=conditions.seed,
        channel=conditions.channel,
        carrier_offset_hz=conditions.carrier_offset_hz,
        clock_offset_ppm=conditions.clock_offset_ppm,
        **asdict(point),
    )


def curve_heading(waveform: Waveform, conditions: Conditions, point: Point) -> str:
    mode = f" at {point.bit_rate} bit/s in {point.slots} slot(s)" if point.slots else ""
    return (
        f"{waveform.name} in loopback: {point.octets}-octet frames{mode}, {conditions.channel}, "
        f"±{abs(conditions.carrier_offset_hz):g} Hz, ±{abs(conditions.clock_offset_ppm):g} ppm, "
        f"seed {conditions.seed}\n"
        f"{waveform.snr_name + ', dB':>18}     sent  decoded  wrong  error rate  95 % interval"
    )


def point_text(point: Point) -> str:
    return (
        f"{point.snr_db:18g} {point.sent:8} {point.decoded:8} {point.wrong:6} "
        f"{point.error_rate:11.4f}  {point.error_rate_low:.4f} to {point.error_rate_high:.4f}"
    )


def _json(**fields: object) -> str:
    return json.dumps({"v": _JSON_VERSION, **fields})
