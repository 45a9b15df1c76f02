"""Gives radios that share a pulse per second one time."""

from collections.abc import Collection

from aeromodem.errors import RadioError
from aeromodem.usrp.device import Device
from aeromodem.usrp.timing import Pace

_POLL_S = 0.02
_LONGEST_PERIOD_S = 1.5
_SETTLING_S = 0.2  # lets the slowest radio see the pulse too
_ATTEMPTS = 3


def synchronise(devices: Collection[Device], pace: Pace) -> None:
    """Sets every radio's time to 0 at one pulse. Call it before any of them streams."""
    first = next(iter(devices))
    for _ in range(_ATTEMPTS):
        _await_pulse(first, pace)
        for device in devices:
            device.set_time_at_next_pps(0.0)
        _await_pulse(first, pace)
        settled_s = pace.now_s + _SETTLING_S
        while pace.now_s < settled_s:
            pace.wait(settled_s, ())
        # A host that stalled across a pulse has set the radios at different ones.
        if len({round(device.time_at_last_pps_s(), 3) for device in devices}) == 1:
            return
    raise RadioError("the radios do not take their time from one PPS: check its cables")


def _await_pulse(device: Device, pace: Pace) -> None:
    before_s, deadline_s = device.time_at_last_pps_s(), pace.now_s + _LONGEST_PERIOD_S
    while device.time_at_last_pps_s() == before_s:
        if pace.now_s > deadline_s:
            raise RadioError(f"the {device.name} radio gets no PPS: check its cable")
        pace.wait(pace.now_s + _POLL_S, ())
