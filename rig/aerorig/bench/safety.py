"""What must hold before a radio is opened. Nothing here touches UHD, or sends a packet."""

import contextlib
import errno
import ipaddress
import socket
from collections.abc import Iterator, Mapping

from aeromodem.usrp.emulator import is_emulated
from aeromodem.usrp.virtual import is_virtual
from aerorig.bench.radio_models import NETWORK_TYPES, USB_TYPE, identify
from aerorig.bench.radio_settings import ENDS, End, RadioTable
from aerorig.core.errors import UsageError

BANDS_HZ = {"vhf": (118e6, 137e6), "hf": (2.8e6, 22e6)}

_VHF_GUARD_HZ = 100e3
_HF_GUARD_HZ = 10e3
_VDL2_HALF_CHANNEL_HZ = 12.5e3
"""Widens the HF guards for VDL Mode 2, whose signal they were not sized for."""
# Distress and search-and-rescue frequencies: voice, digital selective calling and telex.
_HF_DISTRESS_KHZ = (
    *(2182, 3023, 4125, 5680, 6215, 8291, 8364, 12290, 16420),
    *(2187.5, 4207.5, 6312, 8414.5, 12577, 16804.5),
    *(2174.5, 4177.5, 6268, 8376.5, 12520, 16695),
)
_GUARDS_HZ = {121.5e6: _VHF_GUARD_HZ, 123.1e6: _VHF_GUARD_HZ} | {
    kilohertz * 1e3: _HF_GUARD_HZ for kilohertz in _HF_DISTRESS_KHZ
}
_LO_OFFSETS = (1.2, -1.2, 1.4, -1.4, 1.6, -1.6, 1.8, -1.8)
"""In sample rates: just far enough to leave the LO's spike outside the samples."""


def check_table(link: str, table: RadioTable) -> None:
    with _about(f"radio.{link}"):
        _check_frequency(link, table)
        if table.path != "cabled":
            given = "" if table.path is None else f", not {table.path!r}"
            raise UsageError(
                f'nothing is transmitted unless path = "cabled"{given}. Join the radios by cable '
                "and attenuators, never by antennas, and then say so"
            )
        if table.attenuation_db is None:
            raise UsageError("attenuation_db is missing: give the attenuation between the radios")
        _check_ends(table)
        lo_offset_hz(table)
    for end in ENDS:
        arguments = table.arguments(end)
        if not table.search:
            with _about(f"radio.{link}.{end}"):
                _check_no_broadcast(arguments)
        if "type" in arguments:
            check_radio(link, table, end, arguments)


def check_radio(link: str, table: RadioTable, end: End, arguments: Mapping[str, str]) -> None:
    """Check one radio against its model, as the bench file or UHD's answer gives that."""
    with _about(f"radio.{link}.{end}"):
        model = identify(arguments, table.daughterboard.get(end))
        if not model.lowest_hz <= table.frequency_hz <= model.highest_hz:
            raise UsageError(
                f"{model.name} can't reach {_mhz(table.frequency_hz)}: it tunes from "
                f"{_mhz(model.lowest_hz)} to {_mhz(model.highest_hz)}"
            )
        gain_db = table.tx_gain_db.get(end, 0.0)
        if model.highest_gain_db is not None and gain_db > model.highest_gain_db:
            raise UsageError(f"tx_gain_db of {model.name} is at most {model.highest_gain_db:g}")
        least_db = model.least_attenuation_db(gain_db)
        if (table.attenuation_db or 0) < least_db:
            raise UsageError(
                f"attenuation_db = {table.attenuation_db:g} is too little: with tx_gain_db = "
                f"{gain_db:g}, the other radio's input needs {least_db:g} dB or more"
            )


def at_test_frequency(link: str, table: RadioTable) -> bool:
    """Say whether a link runs in the other link's band, for radios that can't reach its own."""
    return not _in_band(link, table.frequency_hz)


def lo_offset_hz(table: RadioTable) -> float:
    """Choose where the LO goes, so that neither its leak nor the image is near a distress call."""
    for share in _LO_OFFSETS:
        offset_hz = share * table.sample_rate_hz
        if not any(_distress_near(table.frequency_hz + n * offset_hz) for n in (1, 2)):
            return offset_hz
    raise UsageError("the LO would leak beside a distress frequency; choose another frequency_hz")


def _check_ends(table: RadioTable) -> None:
    aircraft, ground = map(table.arguments, ENDS)
    at_one_address = table.emulated and aircraft["addr"] == ground["addr"]
    if (aircraft == ground or at_one_address) and not table.both:
        raise UsageError(
            "aircraft and ground name the same radio; tell two apart by serial= or addr=, or name "
            "one that is cabled to itself as `both`"
        )
    if is_emulated(aircraft) != is_emulated(ground):
        raise UsageError("no cable can join an emulated radio to one that is not")
    steppable = table.emulated or (is_virtual(aircraft) and is_virtual(ground))
    if table.virtual_clock == "stepped" and not steppable:
        raise UsageError('only virtual radios can have virtual_clock = "stepped"')


def _check_frequency(link: str, table: RadioTable) -> None:
    frequency_hz, other = table.frequency_hz, "vhf" if link == "hf" else "hf"
    wider_hz = _VDL2_HALF_CHANNEL_HZ if link == "vhf" and _in_band("hf", frequency_hz) else 0.0
    if distress_hz := _distress_near(frequency_hz, wider_hz):
        raise UsageError(
            f"{_mhz(frequency_hz)} is on or beside the distress frequency {_mhz(distress_hz)}; "
            f"keep more than {(_GUARDS_HZ[distress_hz] + wider_hz) / 1e3:g} kHz away"
        )
    may_borrow = link == "hf" or all(table.daughterboard.get(end) == "lf" for end in ENDS)
    if not (_in_band(link, frequency_hz) or (may_borrow and _in_band(other, frequency_hz))):
        raise UsageError(
            f"frequency_hz = {frequency_hz:.10g} is outside {_band(link)}"
            + (f", and is no test frequency in {_band(other)}" if may_borrow else "")
        )


def _in_band(link: str, frequency_hz: float) -> bool:
    return BANDS_HZ[link][0] <= frequency_hz <= BANDS_HZ[link][1]


def _band(link: str) -> str:
    return f"the {link.upper()} band, {BANDS_HZ[link][0]:_.0f} to {BANDS_HZ[link][1]:_.0f} Hz"


def _distress_near(frequency_hz: float, wider_hz: float = 0.0) -> float | None:
    guards_hz = _GUARDS_HZ.items()
    return next((hz for hz, guard in guards_hz if abs(frequency_hz - hz) <= guard + wider_hz), None)


def _check_no_broadcast(arguments: Mapping[str, str]) -> None:
    """Opening a radio runs UHD's search, which broadcasts unless the arguments narrow it."""
    kind = arguments.get("type")
    addresses = {key: value for key, value in arguments.items() if "addr" in key}
    if kind is None or (kind == "soapy" and not is_virtual(arguments)):
        lack = f"give type={USB_TYPE}, or a network type and addr="
    elif kind in NETWORK_TYPES and "addr" not in addresses:
        lack = "give addr="
    elif wide := [key for key, value in addresses.items() if not _is_one_host(value)]:
        lack = f"give {wide[0]}= as one radio's IPv4 address"
    elif numbered := [key for key in arguments if key[-1:].isdecimal()]:
        lack = f"name one radio, without {numbered[0]}="
    else:
        return
    raise UsageError(
        f"these device arguments would make UHD broadcast on the network; {lack}, "
        "or allow it with search = true"
    )


def _is_one_host(text: str) -> bool:
    try:
        address = ipaddress.IPv4Address(text)
    except ValueError:
        return False
    if address.is_multicast or address.is_unspecified or address.packed[-1] == 255:
        return False
    # Connecting a UDP socket sends nothing, but the kernel refuses a subnet's broadcast address.
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        return probe.connect_ex((text, 9)) != errno.EACCES


@contextlib.contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{key}: {error}") from None


def _mhz(frequency_hz: float) -> str:
    return f"{frequency_hz / 1e6:.10g} MHz"
