"""Two radios on one cable, tested, calibrated and on one time."""

import uuid
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from typing import Any, NamedTuple, Self

from aeromodem.errors import RadioError
from aeromodem.usrp import pps, virtual
from aeromodem.usrp.device import Device, uhd_version
from aeromodem.usrp.loop_test import loop_test
from aeromodem.usrp.settings import INTERNAL, RadioSettings, parse_arguments
from aeromodem.usrp.timing import DeviceTime, Pace, RealTime, SteppedTime
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import Waveform

_STEP_SYMBOLS = 64
_LARGEST_SHARED_SKEW_S = 0.001
_DECODING_S = 0.25
"""From the end of a burst until its frames are out of the receiver, generously."""


class _Sent(NamedTuple):
    sender: Transceiver
    number: int
    from_s: float
    to_s: float


class RadioPair:
    """Opens both radios and runs the loop test. `stepped` is for virtual radios alone."""

    def __init__(
        self, waveform: Waveform, settings: Mapping[str, RadioSettings], *, stepped: bool = False
    ) -> None:
        self.waveform = waveform
        self.stepped = stepped
        cable = uuid.uuid4().hex
        step_s = _STEP_SYMBOLS / waveform.modem.symbol_rate_hz
        self.pace: Pace = SteppedTime(cable, step_s) if stepped else RealTime()
        self.radios: dict[str, Transceiver] = {}
        self._unchecked: deque[_Sent] = deque()
        self._free_from_s = self.pace.now_s
        with ExitStack() as opened:
            devices = [
                opened.enter_context(closing(Device(name, _on(cable, stepped, each))))
                for name, each in settings.items()
            ]
            shared_pps = all(each.time_source != INTERNAL for each in settings.values())
            if shared_pps:
                pps.synchronise(devices, self.pace)
            times = [DeviceTime(device.time_s, self.pace) for device in devices]
            if shared_pps and all(each.clock_source != INTERNAL for each in settings.values()):
                times = [times[0], times[0]]
            for device, time in zip(devices, times, strict=True):
                self.radios[device.name] = Transceiver(waveform, device, self.pace, time)
                opened.callback(self.radios[device.name].close)
            self.facts: dict[str, Any] = {"uhd": uhd_version(), "shared_pps": shared_pps}
            self.facts |= {device.name: dict(device.facts) for device in devices}
            self._calibrate()
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()
        self._unchecked.clear()
        self.radios.clear()

    def send(self, name: str, transmission: Transmission) -> None:
        radio = self.radios[name]
        from_s, to_s = radio.send(transmission)
        self._unchecked.append(_Sent(radio, radio.bursts_sent, from_s, to_s))
        self._free_from_s = max(self._free_from_s, to_s + _DECODING_S)

    def blank(self, from_s: float, to_s: float) -> None:
        for radio in self.radios.values():
            radio.blank(from_s, to_s)
        self._free_from_s = max(self._free_from_s, to_s)

    def wait(self, until_s: float) -> None:
        """Lets time pass, though perhaps not all the way."""
        self.pace.wait(until_s, self.radios.values())

    def watch(self) -> None:
        """Call this about once a second: it follows the clocks, and finds what fails silently."""
        for radio in self.radios.values():
            radio.check_alive()
            radio.time.follow()
        self._check_cable()

    def confirm(self) -> None:
        """Raises any fault up to now that has yet to be reported."""
        for radio in self.radios.values():
            radio.catch_up()
        self._check_cable()

    def clear(self) -> None:
        """Lets every queued burst leave, and forgets what was heard."""
        while self.pace.now_s < self._free_from_s:
            self.wait(self._free_from_s)
            for radio in self.radios.values():
                radio.poll()
        self.confirm()
        for radio in self.radios.values():
            radio.time.follow()
            radio.poll()

    def _calibrate(self) -> None:
        """The delay adds to both directions alike; a skew of the clocks, with opposite signs."""
        first, second = self.radios.values()
        found = loop_test(self.waveform, first, second, self.pace)
        there_s, back_s = found[second.name].late_s, found[first.name].late_s
        first.delay_s = second.delay_s = (there_s + back_s) / 2
        skew_s = (there_s - back_s) / 2
        if first.time is not second.time:
            second.time.offset_s += skew_s
        elif abs(skew_s) > _LARGEST_SHARED_SKEW_S:
            raise RadioError(
                f"the radios' clocks are {abs(skew_s) * 1e3:.1f} ms apart: they don't share one PPS"
            )
        self.facts["delay_s"] = round(first.delay_s, 7)
        for name, direction in found.items():
            levels = {key: value for key, value in asdict(direction).items() if key != "late_s"}
            self.facts[name]["loop_test"] = {key: round(value, 1) for key, value in levels.items()}

    def _check_cable(self) -> None:
        """However bad the modelled channel, a burst that has left brings power to the other end."""
        while self._unchecked:
            sender, number, from_s, to_s = self._unchecked[0]
            peer = next(radio for radio in self.radios.values() if radio is not sender)
            if sender.bursts_left < number or peer.heard_until_s < to_s:
                return
            self._unchecked.popleft()
            if peer.was_quiet(from_s, to_s):
                raise RadioError(
                    f"nothing of the {sender.name} radio's burst reached the {peer.name} radio: "
                    "check the cable"
                )


def _on(cable: str, stepped: bool, settings: RadioSettings) -> RadioSettings:
    """Plugs a virtual radio into this pair's own cable."""
    if not virtual.is_virtual(parse_arguments(settings.arguments)):
        return settings
    plug = f"cable={cable},stepped=1" if stepped else f"cable={cable}"
    return replace(settings, arguments=f"{settings.arguments},{plug}")
