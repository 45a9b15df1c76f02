"""Derives every result in a log again from the events before it, and names those that differ."""

from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import BaseModel

from aerorig.analysis.airspace.tally import Tally
from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.handshake import handshake_result
from aerorig.analysis.radio_check import radio_result
from aerorig.analysis.sealed import sealed_result
from aerorig.analysis.trial import trial_result
from aerorig.events import (
    AirspaceMeasured,
    AirspaceStarted,
    Event,
    LinkAdded,
    Measured,
    RadiosMeasured,
    RunEvent,
    RunStarted,
    SealedMeasured,
    TrialMeasured,
)
from aerorig.events.records import RunRecord


def differences(events: Iterable[Event]) -> Iterator[str]:
    run = before = tally = None
    for event in events:
        if isinstance(event, RunStarted):
            before, run = run, RunRecord(event)
        if not (run and isinstance(event, RunEvent)):
            continue
        try:
            if isinstance(event, Measured | SealedMeasured | TrialMeasured | RadiosMeasured):
                derived = (
                    radio_result(run, event.topic)
                    if isinstance(event, RadiosMeasured)
                    else _derive(event, run, before).model_dump(mode="json")
                )
                yield from _unlike(event.run, event.result, derived)
            elif isinstance(event, AirspaceStarted):
                run.keep(event)
                tally = Tally(run.start)
                run.stream_to(tally.take)
            elif isinstance(event, AirspaceMeasured):
                yield from _unlike(event.run, event.result, tally.result().as_json if tally else {})
            elif isinstance(event, LinkAdded):
                for name, value in (event.stated | event.stated["overrides"]).items():
                    if value is not None and event.settings.get(name, value) != value:
                        yield f"run {event.run}: the link's {name} is not the {value!r} stated"
            run.keep(event)
        except (LookupError, ValueError, AttributeError, TypeError):
            yield f"run {event.run}: its events are not those of a whole session"
            run = None


def _unlike(run: int, result: dict[str, Any], derived: dict[str, Any]) -> Iterator[str]:
    for name in derived | result:
        if (value := derived.get(name)) != (logged := result.get(name)):
            yield f"run {run}: {name} is logged as {logged!r}, but is {value!r}"


def _derive(
    event: Measured | SealedMeasured | TrialMeasured, run: RunRecord, before: RunRecord | None
) -> BaseModel:
    record = run.sessions[event.session or 0]
    if isinstance(event, SealedMeasured):
        return sealed_result(record)
    if isinstance(event, TrialMeasured):
        return trial_result(record)
    dtls = DtlsRecord(record)
    if before and dtls.planned.first_contact == before.number:
        dtls.first_contact = DtlsRecord(before.sessions[1])
    return handshake_result(dtls)
