"""The virtual USRP: loading its driver, and stepping its time."""

import ctypes
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from aeromodem.usrp.settings import USB_BUFFERS, format_arguments, parse_arguments

DRIVER = "aerorig"
HARDWARE_PREFIX = "virtual "
"""Begins the motherboard name that the device reports."""


def is_virtual(arguments: Mapping[str, str]) -> bool:
    return arguments.get("type") == "soapy" and arguments.get("driver") == DRIVER


def module_path() -> Path:
    from aeromodem import _native  # It is installed beside this, even in an editable install.

    return Path(_native.__file__).parent / "usrp" / "libvirtual_usrp.so"


@cache
def load() -> ctypes.CDLL:
    """Lets UHD open ``type=soapy,driver=aerorig`` in this process."""
    module = ctypes.CDLL(str(module_path()))
    text, number = ctypes.c_char_p, ctypes.c_double
    module.virtual_usrp_await.restype = ctypes.c_bool
    module.virtual_usrp_await.argtypes = (text, text, ctypes.c_long, number, number)
    module.virtual_usrp_advance.argtypes = (text, number)
    return module


def arguments(model: str, serial: str) -> str:
    """Loads the driver, and gives the device arguments of a virtual radio."""
    load()
    return (
        f"type=soapy,driver={DRIVER},model={model},serial={serial},{format_arguments(USB_BUFFERS)}"
    )


@dataclass(frozen=True)
class Cable:
    """What joins the radios that have ``cable=NAME`` among their arguments."""

    name: str

    def advance(self, to_s: float, bursts: Mapping[str, int], timeout_s: float) -> bool:
        cable = self.name.encode()
        for given, count in bursts.items():
            serial = parse_arguments(given)["serial"].encode()
            if not load().virtual_usrp_await(cable, serial, count, to_s, timeout_s):
                return False
        load().virtual_usrp_advance(cable, to_s)
        return True
