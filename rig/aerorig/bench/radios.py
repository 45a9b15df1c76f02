"""A bench's radios: what each link runs on, decided once, and the pair that is open."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aeromodem.usrp.virtual import HARDWARE_PREFIX, is_virtual
from aerorig.air.stepped_clock import SteppedClock
from aerorig.air.usrp import RadioAir, as_bench_fault
from aerorig.bench import usb
from aerorig.bench.detection import Finding, Mode, detect
from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_lock import locked
from aerorig.bench.radio_models import USB_TYPE
from aerorig.bench.radio_settings import ENDS, RadioTable
from aerorig.bench.safety import check_table, lo_offset_hz
from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.scheduler import Scheduler

if TYPE_CHECKING:
    from aeromodem.usrp.pair import RadioPair

_STANDS_IN = {
    "loopback": "running in loopback, a simulation",
    "virtual-radio": "running on a simulation of USRPs",
}


class Radios:
    """Only one link's pair is open at a time, since the two links may share radios."""

    def __init__(self, file: BenchFile, require_hardware: bool) -> None:
        self._file = file
        self._tables = file.radio.by_link
        self._require_hardware = require_hardware
        self._facts: dict[str, dict[str, Any]] = {}
        self._locks: ExitStack | None = None
        self._open: tuple[tuple[str, bool], RadioPair] | None = None
        self._run = ExitStack()

    def close(self) -> None:
        """Stop transmitting, and free the radios. The links keep their modes."""
        self._close_pair()
        if self._locks:
            self._locks.close()
            self._locks = None

    def mode(self, link: str) -> Mode:
        """Give the link's mode, or the fault of a link that may not run without hardware."""
        finding = self.findings[link]
        if self._require_hardware and finding.mode != "radio":
            raise BenchError(f"hardware is required, but {finding.reason}{self._usb_advice}")
        table = self._tables.get(link)
        may_fall_back = self._file.fallback and (table is None or all(table.fallback.values()))
        if finding.mode == "loopback" and not may_fall_back:
            raise BenchError(
                f"the bench has fallback = false, but {finding.reason}{self._usb_advice}"
            )
        return finding.mode

    def allow_simulation(self, link: str) -> None:
        """For a link that is only ever a model."""
        if self._require_hardware:
            raise BenchError(f"hardware is required, but the {link} link is only a model")

    def notice(self, link: str) -> str | None:
        """Say that a link is not on hardware, and why."""
        finding = self.findings[link]
        if finding.mode == "radio":
            return None
        return f"{finding.reason}: {_STANDS_IN[finding.mode]}{self._usb_advice}"

    def announce(self, link: str | None = None) -> list[str]:
        """Before the first run on one link, or on any: raise what is sure to fail, and give the
        notices. A link without radios may never be used, so that alone is no fault yet."""
        if link and link not in self.findings:
            self.allow_simulation(link)
            return []
        for each in [link] if link else self._tables or self.findings:
            self.mode(each)
        return list(filter(None, map(self.notice, [link] if link else self.findings)))

    @cached_property
    def findings(self) -> dict[str, Finding]:
        self._lock()  # first, because UHD doesn't see a USB radio that another run holds
        findings = {link: detect(link, self._tables.get(link)) for link, _ in self._file.radio}
        if all(finding.mode == "loopback" for finding in findings.values()):
            self.close()
        return findings

    def clock(self, link: RadioLink) -> WallClock | SteppedClock:
        """Make the radios ready for a run, and start its clock."""
        if self._file.clock == "simulated":
            raise UsageError(f"the {link.name} link has radios, so its clock can't be simulated")
        pair = self.ready_pair(link)
        return SteppedClock(pair) if pair.stepped else WallClock()

    def air(self, link: RadioLink, scheduler: Scheduler, seed: int) -> RadioAir:
        pair = self.ready_pair(link, stepped=isinstance(scheduler.clock, SteppedClock))
        air = RadioAir(pair, link.propagation, scheduler, seed)
        self._run.callback(air.retire)
        return air

    def ready_pair(self, link: RadioLink, stepped: bool | None = None) -> "RadioPair":
        """Give the link's radios: open, tested, and clear of the last run's bursts."""
        if stepped is None:
            asked = self._tables[link.name].virtual_clock == "stepped"
            stepped = asked and not self._file.real_time
        self._run.close()
        with as_bench_fault():
            if self._open is None or self._open[0] != (link.name, stepped):
                self._close_pair()
                self._open = (link.name, stepped), self._open_pair(link, stepped)
            self._open[1].clear()
        return self._open[1]

    def describe(self) -> dict[str, Any]:
        """Give each link's mode and radios, with what was read back if they have been opened."""
        described = {}
        for link, finding in self.findings.items():
            facts = self._facts.get(link, {})
            described[link] = {"mode": finding.mode, "notice": self.notice(link), **facts}
            for end, address in finding.addresses.items():
                table = self._tables[link]
                until = table.calibrated_until.get(end)
                described[link] |= table.model_dump(include={"frequency_hz", "attenuation_db"})
                described[link][end] = {
                    "serial": address.get("serial"),
                    "calibrated_until": until and until.isoformat(),
                    **facts.get(end, {}),
                }
        return described

    def _open_pair(self, link: RadioLink, stepped: bool) -> "RadioPair":
        from aeromodem.usrp.pair import RadioPair
        from aeromodem.waveforms import waveform

        table, finding = self._tables[link.name], self.findings[link.name]
        check_table(link.name, table)  # A BenchFile need not have come through `load_bench`.
        settings = {}
        for end, address in finding.addresses.items():
            cable = {"attenuation_db": str(table.attenuation_db)} if is_virtual(address) else {}
            settings[str(end)] = table.settings(end, cable | address, lo_offset_hz(table))
        self._lock()
        pair = RadioPair(waveform(link.waveform), settings, stepped=stepped)
        if finding.mode == "radio" and any(
            pair.facts[end]["hardware"].startswith(HARDWARE_PREFIX) for end in ENDS
        ):
            pair.close()
            raise BenchError("a virtual radio opened in place of the real one that UHD had found")
        self._facts[link.name] = pair.facts
        return pair

    def _close_pair(self) -> None:
        self._run.close()
        if self._open:
            self._open[1].close()
            self._open = None

    def _lock(self) -> None:
        if self._locks is None:
            identities = [name for table in self._tables.values() for name in _identities(table)]
            locks = ExitStack()
            locks.enter_context(locked(identities))
            self._locks = locks

    @cached_property
    def _usb_advice(self) -> str:
        addresses = (each for found in self.findings.values() for each in found.addresses.values())
        in_use = {each.get("serial") for each in addresses if each["type"] == USB_TYPE}
        if usb.count_radios() <= len(in_use):
            return ""
        return (
            ". A USB radio is attached but not configured: `aerorig init` writes a bench file "
            "that names it, for use with --bench"
        )


def _identities(table: RadioTable) -> Iterator[str]:
    for arguments in map(table.arguments, ENDS):
        named = [arguments[key] for key in ("serial", "addr", "name") if key in arguments]
        yield from named or ["unnamed"]


def print_notices(notices: Sequence[str]) -> None:
    for notice in notices:
        print(f"aerorig: notice: {notice}", file=sys.stderr, flush=True)
