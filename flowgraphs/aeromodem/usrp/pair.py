"""Two stations on one cable, tested, calibrated and on one time."""

import uuid
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any, Self

from aeromodem.bursts import Heard
from aeromodem.errors import RadioError
from aeromodem.usrp import pps, virtual
from aeromodem.usrp.cable import Cable
from aeromodem.usrp.device import Device, uhd_version
from aeromodem.usrp.emulator import Emulator, is_emulated
from aeromodem.usrp.frequency import FrequencyError
from aeromodem.usrp.loop_test import loop_test, sound
from aeromodem.usrp.radio import Radio
from aeromodem.usrp.settings import INTERNAL, RadioSettings, parse_arguments
from aeromodem.usrp.timing import DeviceTime, Pace, RealTime, SteppedTime, Stepper
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import Samples, Waveform

_STEP_SYMBOLS = 64
_LARGEST_SHARED_SKEW_S = 0.001
_DECODING_S = 0.25
"""From the end of a burst until its frames are out of the receiver, generously."""
_STALE_S = 60.0


class RadioPair:
    """Opens the radios and runs the loop test. `stepped` is for virtual radios alone.

    Two stations with the same settings share one radio, which is cabled to itself.
    """

    def __init__(
        self, waveform: Waveform, settings: Mapping[str, RadioSettings], *, stepped: bool = False
    ) -> None:
        self.waveform = waveform
        self.stepped = stepped
        self.stations: dict[str, Transceiver] = {}
        (first, usual), (second, other) = settings.items()
        looped = usual == other
        self._peers = {first: second, second: first}
        self._error = FrequencyError(
            waveform, usual.frequency_hz, {first: 1, second: 1 if looped else -1}
        )
        with ExitStack() as opened:
            stepper, plugged = _plug({"single": usual} if looped else settings, stepped, opened)
            step_s = _STEP_SYMBOLS / waveform.modem.symbol_rate_hz
            self.pace: Pace = SteppedTime(stepper, step_s) if stepped else RealTime()
            devices = [opened.enter_context(closing(Device(*each))) for each in plugged.items()]
            shared_pps = not looped and INTERNAL not in (usual.time_source, other.time_source)
            if shared_pps:
                pps.synchronise(devices, self.pace)
            times = [DeviceTime(device.time_s, self.pace) for device in devices]
            if shared_pps and INTERNAL not in (usual.clock_source, other.clock_source):
                times = [times[0], times[0]]
            radios = []
            for device, time in zip(devices, times, strict=True):
                names = list(settings) if looped else [device.name]
                radios.append(Radio(waveform, device, self.pace, time, names))
                opened.callback(radios[-1].close)
                self.stations |= {name: Transceiver(name, radios[-1]) for name in names}
            for radio in radios:
                radio.listen()
            self.facts: dict[str, Any] = {"uhd": uhd_version(), "shared_pps": shared_pps}
            self.facts |= {name: dict(s.radio.device.facts) for name, s in self.stations.items()}
            self._cable = self._calibrate()
            self._free_from_s = self.pace.now_s
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()
        self.stations.clear()
        del self._cable

    @property
    def now_s(self) -> float:
        return self.pace.now_s

    @property
    def descriptors(self) -> dict[str, int]:
        """Each can be read whenever `poll` has something new for its station."""
        return {name: station.fileno() for name, station in self.stations.items()}

    def send(self, name: str, transmission: Transmission) -> None:
        to_s = self._cable.send(self.stations[name], self.stations[self._peers[name]], transmission)
        self._free_from_s = max(self._free_from_s, to_s + _DECODING_S)

    def poll(self, name: str) -> Heard:
        return self.stations[name].poll()

    def excerpt(self, name: str, from_s: float, to_s: float) -> tuple[float, Samples] | None:
        return self.stations[name].excerpt(from_s, to_s)

    def blank(self, from_s: float, to_s: float) -> None:
        for station in self.stations.values():
            station.blank(from_s, to_s)
        self._free_from_s = max(self._free_from_s, to_s)

    def attenuated(self, attenuator_db: float, began_s: float) -> None:
        """Takes note that, from `began_s` until now, the attenuator was being set to this."""
        self._cable.attenuated(attenuator_db, began_s)

    def fallen_db(self, receiver: str) -> float:
        """By how much the attenuator was found to have weakened what that station receives."""
        self.confirm()
        return self._cable.fallen_db(receiver)

    def wait(self, until_s: float) -> None:
        """Lets time pass, though perhaps not all the way."""
        self.pace.wait(until_s, self.stations.values())

    def pass_time(self, until_s: float) -> None:
        """Lets it pass all the way, and raises any fault up to then. What was heard is kept."""
        while self.now_s < until_s:
            self.pace.wait(until_s, self.stations.values(), coarse=True)
            for station in self.stations.values():
                station.check_alive()
        self.confirm()

    def watch(self) -> None:
        """Call this about once a second: it follows the clocks, and finds what fails silently."""
        for station in self.stations.values():
            station.check_alive()
            station.radio.time.follow()
        self._cable.check()

    def confirm(self) -> None:
        """Raises any fault up to now that has yet to be reported."""
        for station in self.stations.values():
            station.catch_up()
        self._cable.check()

    def clear(self) -> None:
        """Lets every queued burst leave, and forgets what was heard."""
        self.pass_time(self._free_from_s)
        for station in self.stations.values():
            station.radio.time.follow()
            station.poll()

    def rest(self) -> None:
        """Call this now and then while nobody else does, so that memory doesn't fill."""
        for station in self.stations.values():
            station.receive.history.limit()

    def frequency_error_ppm(self) -> float:
        """By how much the first station's reference is now faster than the second's."""
        return self._error.ppm(self.now_s)

    def is_stale(self) -> bool:
        """Whether the references have had time to drift unseen."""
        return self.now_s > self._error.measured_at_s + _STALE_S

    def retune(self) -> None:
        """Measures the frequency error again with a weak burst. The cable must be clear."""
        first, second = self.stations.values()
        sound(first, second, self._error)
        self.clear()

    def _calibrate(self) -> Cable:
        """The delay adds to both directions alike; a skew of the clocks, with opposite signs."""
        first, second = self.stations.values()
        found = loop_test(first, second, self._error)
        there_s, back_s = found[second.name].late_s, found[first.name].late_s
        first.radio.delay_s = second.radio.delay_s = delay_s = (there_s + back_s) / 2
        skew_s = (there_s - back_s) / 2
        if first.radio.time is not second.radio.time:
            second.radio.time.offset_s += skew_s
        elif abs(skew_s) > _LARGEST_SHARED_SKEW_S:
            raise RadioError(
                f"the radios' clocks are {abs(skew_s) * 1e3:.1f} ms apart: they don't share one PPS"
            )
        self.facts["delay_s"] = round(delay_s, 7)
        self.facts["frequency_error_ppm"] = round(self.frequency_error_ppm(), 3) + 0
        for name, direction in found.items():
            self.facts[name]["loop_test"] = direction.levels
        return Cable(self._error, found)


def _plug(
    radios: Mapping[str, RadioSettings], stepped: bool, opened: ExitStack
) -> tuple[Stepper, Mapping[str, RadioSettings]]:
    """Gives virtual or emulated radios a cable of their own, and what steps its time."""
    arguments = [each.arguments for each in radios.values()]
    stepper: Stepper
    if is_emulated(parse_arguments(arguments[0])):
        stepper = emulator = opened.enter_context(closing(Emulator(arguments, stepped=stepped)))
        plug = f"send_buff_size={emulator.send_buffer_bytes}"
    else:
        stepper = cable = virtual.Cable(uuid.uuid4().hex)
        if not virtual.is_virtual(parse_arguments(arguments[0])):
            return stepper, radios
        plug = f"cable={cable.name}{',stepped=1' * stepped}{',looped=1' * (len(radios) == 1)}"
    return stepper, {
        name: replace(each, arguments=f"{each.arguments},{plug}") for name, each in radios.items()
    }
