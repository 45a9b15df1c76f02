"""Virtual radios for tests. Call these only from a test that is `isolated`."""

import random
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from aeromodem.bursts import Arrival
from aeromodem.usrp import virtual
from aeromodem.usrp.device import Device
from aeromodem.usrp.pair import RadioPair
from aeromodem.usrp.radio import Radio
from aeromodem.usrp.settings import RadioSettings
from aeromodem.usrp.timing import DeviceTime, SteppedTime
from aeromodem.usrp.transceiver import Transceiver
from aeromodem.usrp.transmit import Transmission
from aeromodem.waveforms import waveform

VIRTUAL = "type=soapy,driver=aerorig"
B210 = RadioSettings(f"{VIRTUAL},model=b210", 136.975e6, 300e3, tx_gain_db=65, rx_gain_db=30)
N210_LF = RadioSettings(f"{VIRTUAL},model=n210-lf", 8.942e6)
USUAL = {"vdl2": B210, "hfdl": N210_LF}
SHARED_TIME = {"clock_source": "external", "time_source": "external"}


def settings(name="vdl2", a="", b="", **changes):
    """`a` and `b` are further device arguments of each radio."""
    usual = replace(USUAL[name], **changes)
    return {
        serial: replace(usual, arguments=f"{usual.arguments},serial={serial},{more}".rstrip(","))
        for serial, more in (("a", a), ("b", b))
    }


def open_pair(name="vdl2", *, stepped=True, **changes):
    return RadioPair(waveform(name), settings(name, **changes), stepped=stepped)


def open_n210s(name="vdl2", board="wbx", a="", b="", *, stepped=True, own=None, **changes):
    """Emulated ones, through UHD's usrp2 driver. `own` holds settings of the first alone."""
    frequency_hz = {"lf": 8.942e6, "wbx": 136.975e6, "ubx": 136.975e6}[board]
    gains = {} if board == "lf" else {"tx_gain_db": 10, "rx_gain_db": 15}
    usual = replace(RadioSettings("", frequency_hz, 300e3, **gains), **changes)
    given = f"type=usrp2,board={board},attenuation_db=40"
    radios = {
        each: replace(usual, arguments=f"{given},addr=127.210.0.{n},serial={each},{more}")
        for n, each, more in ((2, "a", a), (3, "b", b))
    }
    radios["a"] = replace(radios["a"], **(own or {}))
    return RadioPair(waveform(name), radios, stepped=stepped)


@contextmanager
def cold_radios(name="vdl2", **changes):
    """Two transceivers that have had no loop test, and their pace."""
    pace, plug = SteppedTime(virtual.Cable("cold"), 0.02), "cable=cold,stepped=1"
    with ExitStack() as opened:
        radios = []
        for serial, each in settings(name, plug, plug, **changes).items():
            device = opened.enter_context(closing(Device(serial, each)))
            radio = Radio(waveform(name), device, pace, DeviceTime(device.time_s, pace), [serial])
            radios.append(Transceiver(serial, opened.enter_context(closing(radio))))
        for each in radios:
            each.radio.listen()
        yield pace, *radios


def burst(name="vdl2", octets=40, seed=0):
    return waveform(name).random_burst(random.Random(seed), octets, None, None)


def pass_time(pace, radios, until_s):
    while pace.now_s < until_s:
        pace.wait(until_s, radios, coarse=True)


def carry(pair, sent, sender="a", **channel):
    """Sends one burst, and gives its start and what each radio heard."""
    start_s = pair.pace.now_s + 0.05
    pair.send(sender, Transmission(Arrival(sent, start_s), **channel))
    pair.pass_time(start_s + pair.waveform.duration_s(sent) + 0.15)
    return start_s, {name: radio.poll() for name, radio in pair.stations.items()}


def data_of(heard):
    return tuple(frame.data for frame in heard.frames)
