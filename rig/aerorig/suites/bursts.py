"""Keeps bursts as SigMF recordings of what their receiver was given."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aeromodem.bursts import Burst
from aerorig.air.medium import Excerpt
from aerorig.bench.link_settings import RadioLink
from aerorig.core.ids import AIRCRAFT, GROUND
from aerorig.events import BurstHeard, BurstPicture, BurstRecorded, BurstSent
from aerorig.network.radio_link import RadioDataLink
from aerorig.network.session import Session

if TYPE_CHECKING:
    from aeromodem.waveforms import Samples

BURSTS_FOLDER = "bursts"

_PEER = {AIRCRAFT: GROUND, GROUND: AIRCRAFT}
_PICTURES_A_HANDSHAKE = 2
_METADATA_BYTES = 2000
"""More than a recording's metadata takes."""
_NO_ROOM = "the disk limit was reached"
_DATE_FORMAT = "%Y-%m-%dT%H:%M:%S.%fZ"


class BurstKeeper:
    def __init__(self, folder: Path, epoch_s: float, *, every: bool, limit_bytes: int) -> None:
        """`epoch_s` is the start of the log's time base, as Unix time."""
        self._folder = folder
        self._epoch_s = epoch_s
        self._every = every
        self.room_bytes = limit_bytes

    def for_worker(self, folder: Path, room_bytes: int) -> "BurstKeeper":
        return BurstKeeper(folder, self._epoch_s, every=self._every, limit_bytes=room_bytes)

    def adopt(self, kept: BurstRecorded, folder: Path, shift_s: float) -> None:
        """Take over a worker's recording, whose run now has another number and starts later."""
        if not kept.file:
            return
        meta, name = folder / kept.file, _name(kept.run, kept.burst)
        data, described = meta.with_suffix(".sigmf-data"), json.loads(meta.read_bytes())
        if (size_bytes := data.stat().st_size + _METADATA_BYTES) > self.room_bytes:
            kept.file, kept.omitted = None, _NO_ROOM
            data.unlink()
            return
        self.room_bytes -= size_bytes
        for capture in described["captures"]:
            began = datetime.fromisoformat(capture["core:datetime"]) + timedelta(seconds=shift_s)
            capture["core:datetime"] = began.strftime(_DATE_FORMAT)
        (self._folder / BURSTS_FOLDER).mkdir(exist_ok=True)
        data.replace(self._folder / f"{name}.sigmf-data")
        kept.file = f"{name}.sigmf-meta"
        (self._folder / kept.file).write_text(json.dumps(described, indent=4) + "\n")

    def catch_up(self, session: Session, *, after_failure: bool = False) -> None:
        """Keep the bursts that lost frames. A failed check has at least its last burst kept."""
        link = session.path.link
        if not isinstance(link, RadioDataLink):
            return
        record = session.record
        heard: Counter[int | None] = Counter()
        for reception in record.of(BurstHeard):
            heard[reception.burst] += reception.intact_frames
        arrived_by_s = session.scheduler.now_s - link.settings.delay_s
        sent = [b for b in record.of(BurstSent) if b.station in _PEER and b.end_s <= arrived_by_s]
        sent = [b for b in sent if b.link_id == link.added.link_id]
        wanted = [b for b in sent if self._every or heard[b.burst] < len(b.frames)]
        done = {each.burst for each in record.of(BurstRecorded)}
        for burst in wanted or (sent[-1:] if after_failure else []):
            if burst.burst not in done:
                lost = max(0, len(burst.frames) - heard[burst.burst])
                excerpt = link.air.excerpt(_PEER[burst.station], burst.start_s, burst.end_s)
                record.add(self._keep(session, burst, excerpt, lost, bool(lost) or after_failure))

    def _keep(
        self,
        session: Session,
        sent: BurstSent,
        excerpt: Excerpt | None,
        lost: int,
        draw: bool,
    ) -> BurstRecorded:
        from aeromodem import scope
        from aeromodem.waveforms import waveform

        kept = BurstRecorded(
            burst=sent.burst, sender=sent.station, frames=len(sent.frames), frames_lost=lost
        )
        if excerpt is None:
            kept.omitted = "the receiver's samples were not to be had"
            return kept
        modem = waveform(_waveform_name(session))
        kept.sample_rate_hz = modem.sample_rate_hz
        drawn = sum(each.picture is not None for each in session.record.of(BurstRecorded))
        if draw and drawn < _PICTURES_A_HANDSHAKE:
            burst = Burst(sent.frames, sent.bit_rate, sent.slots)
            points = scope.constellation(modem, burst, excerpt.samples)
            kept.picture = BurstPicture(
                spectrum_db=[round(float(each), 1) for each in scope.spectrum_db(excerpt.samples)],
                constellation=[(round(z.real, 2), round(z.imag, 2)) for z in map(complex, points)],
            )
        size_bytes = excerpt.samples.nbytes + _METADATA_BYTES
        if size_bytes > self.room_bytes:
            kept.omitted = _NO_ROOM
        else:
            self.room_bytes -= size_bytes
            kept.file = self._write(session, sent, excerpt, modem.sample_rate_hz, lost)
        return kept

    def _write(
        self,
        session: Session,
        sent: BurstSent,
        excerpt: Excerpt,
        rate_hz: float,
        lost: int,
    ) -> str:
        start = session.record.start
        name = _name(start.run, sent.burst)
        facts = {
            "core:hw": start.mode,
            "core:description": f"The input of the {_PEER[sent.station]}'s "
            f"{_waveform_name(session)} receiver, centred on the signal",
        }
        path = self._folder / f"{name}.sigmf-meta"
        recording = begin_recording(path, excerpt.samples, rate_hz, facts)
        began = datetime.fromtimestamp(self._epoch_s + start.origin_s + excerpt.start_s, UTC)
        recording.add_capture(0, {"core:datetime": began.strftime(_DATE_FORMAT)})
        first, last = (
            min(max(0, round((time_s - excerpt.start_s) * rate_hz)), len(excerpt.samples))
            for time_s in (
                t + session.path.link.settings.delay_s for t in (sent.start_s, sent.end_s)
            )
        )
        comment = f"{lost} of {len(sent.frames)} frames lost: {', '.join(sent.labels)}"
        recording.add_annotation(
            first,
            last - first,
            {"core:label": f"burst {sent.burst}", "core:comment": comment[:500]},
        )
        recording.tofile(path)
        return f"{name}.sigmf-meta"


def _name(run: int, burst: int) -> str:
    return f"{BURSTS_FOLDER}/run-{run}-burst-{burst}"


def begin_recording(path: Path, samples: "Samples", rate_hz: float, facts: dict[str, str]) -> Any:
    """Write the samples beside `path`, and give the SigMF metadata that is to be saved there."""
    import sigmf

    data = path.with_suffix(".sigmf-data")
    data.parent.mkdir(exist_ok=True)
    data.write_bytes(samples.astype("<c8").tobytes())
    usual = {"core:datatype": "cf32_le", "core:sample_rate": rate_hz, "core:recorder": "aerorig"}
    return sigmf.SigMFFile(data_file=data, global_info=usual | facts)


def _waveform_name(session: Session) -> str:
    assert isinstance(session.path.link.settings, RadioLink)
    return session.path.link.settings.waveform
