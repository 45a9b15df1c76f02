"""A bench's radios: what each link runs on, decided once, and the pair that is open."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from aeromodem.usrp.virtual import HARDWARE_PREFIX, is_virtual
from aerorig.air.stepped_clock import SteppedClock
from aerorig.air.usrp import Attenuation, RadioAir, as_bench_fault
from aerorig.bench import usb
from aerorig.bench.attenuator import set_attenuator
from aerorig.bench.detection import Address, Finding, Mode, detect, find_radios
from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import RadioLink
from aerorig.bench.radio_lock import locked
from aerorig.bench.radio_models import USB_TYPE, identify
from aerorig.bench.radio_settings import ENDS, RadioTable
from aerorig.bench.safety import at_test_frequency, check_table, lo_offset_hz
from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError, LackingError, UsageError
from aerorig.core.models import build_models
from aerorig.core.scheduler import Scheduler

if TYPE_CHECKING:
    from aeromodem.usrp.process import RadioProcess, RemotePair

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
        self._process: RadioProcess | None = None
        self._open: tuple[tuple[str, bool], RemotePair] | None = None
        self._attenuator_db: float | None = None
        self._run = ExitStack()

    def close(self) -> None:
        """Stop transmitting, and free the radios. The links keep their modes."""
        self.close_pair()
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

    def require_attenuator(self, link: RadioLink) -> None:
        """A result must not state an attenuation that nothing applied."""
        table = self._tables.get(link.name)
        if link.attenuator_db is None:
            return
        if not (table and table.attenuator_command):
            raise LackingError(
                f"attenuator_db needs radios, and an attenuator_command in [radio.{link.name}]"
            )
        if self.mode(link.name) == "loopback":
            raise BenchError(f"attenuator_db needs radios, but {self.findings[link.name].reason}")

    def notice(self, link: str) -> str | None:
        """Say that a link is not on two real radios, or not in its own band."""
        finding, parts = self.findings[link], []
        if finding.mode != "radio":
            parts.append(f"{finding.reason}: {_STANDS_IN[finding.mode]}{self._usb_advice}")
        if finding.mode != "loopback" and self._tables[link].both:
            parts.append(f"one radio serves both {link.upper()} stations")
        if frequency_hz := self._test_frequency_hz(link):
            parts.append(
                f"the {link.upper()} link runs outside its band, at the test frequency "
                f"{frequency_hz / 1e6:.10g} MHz"
            )
        return "; ".join(parts) or None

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
        findings = {link: detect(link, table, self._find) for link, table in self._file.radio}
        if all(finding.mode == "loopback" for finding in findings.values()):
            self.close()
        return findings

    def clock(self, link: RadioLink) -> WallClock | SteppedClock:
        """Make the radios ready for a run, and start its clock."""
        if self._file.clock == "simulated":
            raise UsageError(f"the {link.name} link has radios, so its clock can't be simulated")
        build_models()
        pair = self.ready_pair(link)
        return SteppedClock(pair) if pair.stepped else WallClock()

    def air(self, link: RadioLink, scheduler: Scheduler, seed: int) -> RadioAir:
        pair = self.ready_pair(link, stepped=isinstance(scheduler.clock, SteppedClock))
        attenuation = None
        if link.attenuator_db is not None:
            attenuation = Attenuation(link.attenuator_db, partial(self.attenuate, link.name))
        air = RadioAir(pair, link.propagation, scheduler, seed, attenuation)
        self._run.callback(air.retire)
        return air

    def ready_pair(self, link: RadioLink, stepped: bool | None = None) -> "RemotePair":
        """Give the link's radios: open, tested, and clear of the last run's bursts."""
        if stepped is None:
            asked = self._tables[link.name].virtual_clock == "stepped"
            stepped = asked and not self._file.real_time
        self._run.close()
        with as_bench_fault():
            alive = self._process and self._process.alive
            if not (alive and self._open and self._open[0] == (link.name, stepped)):
                self._open = (link.name, stepped), self._open_pair(link, stepped)
            pair = self._open[1]
            pair.clear()
            if pair.is_stale():
                self.attenuate(link.name, 0.0)
                pair.retune()
        self.attenuate(link.name, link.attenuator_db or 0.0)
        return pair

    def attenuate(self, link: str, attenuator_db: float) -> None:
        """Set the link's programmable attenuator, if it has one."""
        command = self._tables[link].attenuator_command
        if not command or attenuator_db == self._attenuator_db:
            return
        began_s, self._attenuator_db = self._open[1].now_s if self._open else 0.0, None
        set_attenuator(command, attenuator_db, self._file.folder)
        self._attenuator_db = attenuator_db
        if self._open:
            with as_bench_fault():
                self._open[1].attenuated(attenuator_db, began_s)

    @property
    def driver_output(self) -> str:
        """The end of what UHD has printed for the latest radios."""
        return self._process.output if self._process else ""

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
                described[link] |= {
                    "test_frequency_hz": self._test_frequency_hz(link),
                    "single_radio": bool(table.both),
                }
                described[link][end] = {
                    "serial": address.get("serial"),
                    "calibrated_until": until and until.isoformat(),
                    "unsafe_tx_gain_db": identify(address, None).unsafe_gain_db(
                        table.attenuation_db or 0
                    ),
                    **facts.get(end, {}),
                }
        return described

    def _test_frequency_hz(self, link: str) -> float | None:
        on_radios = self.findings[link].mode != "loopback"
        if on_radios and at_test_frequency(link, self._tables[link]):
            return self._tables[link].frequency_hz
        return None

    def _find(self, arguments: Mapping[str, str]) -> list[Address]:
        return find_radios(self._started(own_network=False), arguments)

    def _started(self, *, own_network: bool) -> "RadioProcess":
        """Give a process with no radio open. The one that found the radios can open them."""
        from aeromodem.usrp.process import RadioProcess

        process = self._process
        if self._open or not (process and process.alive and process.own_network == own_network):
            self.close_pair()
            self._process = process = RadioProcess(own_network=own_network)
        return process

    def _open_pair(self, link: RadioLink, stepped: bool) -> "RemotePair":
        from aeromodem.usrp.process import RemotePair
        from aeromodem.waveforms import waveform

        table, finding = self._tables[link.name], self.findings[link.name]
        check_table(link.name, table)  # A BenchFile need not have come through `load_bench`.
        settings = {}
        for end, address in finding.addresses.items():
            modelled = is_virtual(address) or table.emulated
            cable = {"attenuation_db": str(table.attenuation_db)} if modelled else {}
            settings[str(end)] = table.settings(end, cable | address, lo_offset_hz(table))
        self._lock()
        process = self._started(own_network=table.emulated)
        self._attenuator_db = None
        self.attenuate(link.name, 0.0)
        try:
            pair = RemotePair(process, waveform(link.waveform), settings, stepped=stepped)
        except BaseException:
            process.close()  # A driver that has failed may keep hold of its radio.
            raise
        if finding.mode == "radio" and any(
            pair.facts[end]["hardware"].startswith(HARDWARE_PREFIX) for end in ENDS
        ):
            pair.close()
            raise BenchError("a virtual radio opened in place of the real one that UHD had found")
        self._facts[link.name] = pair.facts
        return pair

    def close_pair(self) -> None:
        """Stop transmitting. The next run opens the radios afresh."""
        self._run.close()
        if self._open:
            self._open[1].close()
            self._open = None
        if self._process:
            self._process.close()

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
        if len(usb.radios()) <= len(in_use):
            return ""
        return (
            ". A USB radio is attached but not configured: `aerorig init` writes a bench file "
            "that names it, for use with --bench"
        )


def _identities(table: RadioTable) -> Iterator[str]:
    """Emulated radios are each run's own, so they need no lock."""
    for arguments in () if table.emulated else map(table.arguments, ENDS):
        named = [arguments[key] for key in ("serial", "addr", "name") if key in arguments]
        yield from named or ["unnamed"]


def print_notices(notices: Sequence[str]) -> None:
    for notice in notices:
        print(f"aerorig: notice: {notice}", file=sys.stderr, flush=True)
