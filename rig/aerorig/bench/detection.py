"""Finds out what each link will run on: radios, virtual radios or loopback."""

import ipaddress
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from aeromodem.usrp import emulator
from aeromodem.usrp.settings import format_arguments
from aeromodem.usrp.virtual import is_virtual
from aerorig.air.usrp import as_bench_fault
from aerorig.bench import usb
from aerorig.bench.radio_models import HARDWARE_TYPES, USB_TYPE
from aerorig.bench.radio_settings import ENDS, End, RadioTable
from aerorig.bench.safety import check_radio
from aerorig.core.errors import BenchError, UsageError

if TYPE_CHECKING:
    from aeromodem.usrp.process import RadioProcess

Mode = Literal["loopback", "virtual-radio", "radio"]
Address = dict[str, str]
Find = Callable[[Mapping[str, str]], list[Address]]

_IDENTITY_KEYS = ("type", "serial", "addr", "product", "name")


@dataclass(frozen=True)
class Finding:
    mode: Mode
    reason: str | None = None
    """Why the link is not on hardware."""
    addresses: Mapping[End, Address] = field(default_factory=dict)


def detect(link: str, table: RadioTable | None, find: Find) -> Finding:
    if table is None:
        return Finding("loopback", f"the bench names no {link.upper()} radios")
    radios = f"the {link.upper()} radio" + ("" if table.both else "s")
    are = "is" if table.both else "are"
    if table.emulated:
        return Finding("virtual-radio", f"{radios} {are} emulated", _emulated(table))
    found = {end: each for end in ENDS if (each := _find_one(link, table, end, find))}
    missing = [end for end in ENDS if end not in found]
    on_usb = any(table.arguments(end).get("type", USB_TYPE) == USB_TYPE for end in missing)
    if on_usb and (attached := len(usb.radios())) and attached > len(find({"type": USB_TYPE})):
        raise BenchError(usb.why_stuck())
    if not found:
        named = table.both or f"{table.aircraft} and {table.ground}"
        return Finding("loopback", f"{radios} ({named}) {are} not attached")
    if missing:
        raise BenchError(
            f"only half of the {link.upper()} pair is attached: the {missing[0]} radio "
            f"({getattr(table, missing[0])}) does not answer; check its power, cable and arguments"
        )
    identities = {each.get("serial") or each.get("addr") for each in found.values()}
    if len(identities) == 1 and not table.both:
        raise UsageError(f"radio.{link}: aircraft and ground are the same radio")
    for end, address in found.items():
        check_radio(link, table, end, address)
    simulated = [_is_simulated(address) for address in found.values()]
    if all(simulated):
        return Finding("virtual-radio", f"{radios} {are} virtual", found)
    if any(simulated):
        raise UsageError(f"radio.{link}: no cable can join a virtual radio to a real one")
    return Finding("radio", None, found)


def find_radios(process: "RadioProcess", arguments: Mapping[str, str]) -> list[Address]:
    with as_bench_fault():
        answers = process.find(format_arguments(arguments))
    # A search also finds UHD's own simulator, which doesn't open, and other makers' radios.
    return [each for each in answers if each.get("type") in HARDWARE_TYPES or is_virtual(each)]


def _emulated(table: RadioTable) -> dict[End, Address]:
    """These come into being when they are opened, with the boards that the table names."""
    return {
        end: {"board": table.daughterboard.get(end, "lf")} | table.arguments(end) for end in ENDS
    }


def _find_one(link: str, table: RadioTable, end: End, find: Find) -> Address | None:
    """Give the user's arguments, pinned to the one radio that answers them."""
    arguments = table.arguments(end)
    answers = find(arguments)
    if len(answers) > 1:
        serials = ", ".join(each.get("serial", "?") for each in answers)
        raise UsageError(f"radio.{link}.{end} fits several radios; add serial=, one of: {serials}")
    if not answers:
        return None
    return arguments | {key: answers[0][key] for key in _IDENTITY_KEYS if answers[0].get(key)}


def _is_simulated(address: Address) -> bool:
    named_so = address.get("name") == emulator.NAME
    return is_virtual(address) or named_so or ("addr" in address and _is_this_pc(address["addr"]))


def _is_this_pc(host: str) -> bool:
    """Whatever answers from one of this PC's own addresses is a program, and no radio."""
    # Connecting a UDP socket sends nothing. To an own address, the kernel sends from that address.
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        if probe.connect_ex((host, 9)):
            return False
        target = probe.getpeername()[0]
        return ipaddress.ip_address(target).is_loopback or probe.getsockname()[0] == target
