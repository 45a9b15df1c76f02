"""Finds out what each link will run on: radios, virtual radios or loopback."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from aeromodem.usrp.settings import format_arguments
from aeromodem.usrp.virtual import is_virtual
from aerorig.air.usrp import as_bench_fault
from aerorig.bench import usb
from aerorig.bench.radio_models import HARDWARE_TYPES, USB_TYPE
from aerorig.bench.radio_settings import ENDS, End, RadioTable
from aerorig.bench.safety import check_radio
from aerorig.core.errors import BenchError, UsageError

Mode = Literal["loopback", "virtual-radio", "radio"]
Address = dict[str, str]

STUCK_USB_RADIO = (
    "a USB radio is attached but won't open: fetch its firmware with `uhd_images_downloader`, "
    "stop any program that holds it, and check that this user may use the USB device"
)
_IDENTITY_KEYS = ("type", "serial", "addr", "product")


@dataclass(frozen=True)
class Finding:
    mode: Mode
    reason: str | None = None
    """Why the link is not on hardware."""
    addresses: Mapping[End, Address] = field(default_factory=dict)


def detect(link: str, table: RadioTable | None) -> Finding:
    if table is None:
        return Finding("loopback", f"the bench names no {link.upper()} radios")
    found = {end: each for end in ENDS if (each := _find_one(link, table, end))}
    missing = [end for end in ENDS if end not in found]
    if any(table.arguments(end).get("type", USB_TYPE) == USB_TYPE for end in missing):
        _check_no_usb_radio_is_stuck()
    if not found:
        named = f"{table.aircraft} and {table.ground}"
        return Finding("loopback", f"the {link.upper()} radios ({named}) are not attached")
    if missing:
        raise BenchError(
            f"only half of the {link.upper()} pair is attached: the {missing[0]} radio "
            f"({getattr(table, missing[0])}) does not answer; check its power, cable and arguments"
        )
    if len({each.get("serial") or each.get("addr") for each in found.values()}) == 1:
        raise UsageError(f"radio.{link}: aircraft and ground are the same radio")
    for end, address in found.items():
        check_radio(link, table, end, address)
    virtual = [is_virtual(address) for address in found.values()]
    if all(virtual):
        return Finding("virtual-radio", f"the {link.upper()} radios are virtual", found)
    if any(virtual):
        raise UsageError(f"radio.{link}: no cable can join a virtual radio to a real one")
    return Finding("radio", None, found)


def find(arguments: Mapping[str, str]) -> list[Address]:
    with as_bench_fault():
        from aeromodem.usrp import device

        answers = device.find(format_arguments(arguments))
    # A search also finds UHD's own simulator, which doesn't open, and other makers' radios.
    return [each for each in answers if each.get("type") in HARDWARE_TYPES or is_virtual(each)]


def _find_one(link: str, table: RadioTable, end: End) -> Address | None:
    """Give the user's arguments, pinned to the one radio that answers them."""
    arguments = table.arguments(end)
    answers = find(arguments)
    if len(answers) > 1:
        serials = ", ".join(each.get("serial", "?") for each in answers)
        raise UsageError(f"radio.{link}.{end} fits several radios; add serial=, one of: {serials}")
    if not answers:
        return None
    return arguments | {key: answers[0][key] for key in _IDENTITY_KEYS if answers[0].get(key)}


def _check_no_usb_radio_is_stuck() -> None:
    attached = usb.count_radios()
    if attached and attached > len(find({"type": USB_TYPE})):
        raise BenchError(STUCK_USB_RADIO)
