"""The virtual USRP: loading its driver, and stepping its time."""

import ctypes
from collections.abc import Mapping
from functools import cache
from pathlib import Path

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
    module.virtual_usrp_advance.restype = ctypes.c_bool
    module.virtual_usrp_advance.argtypes = (
        ctypes.c_char_p,
        ctypes.c_double,
        ctypes.c_long,
        ctypes.c_double,
    )
    return module


def arguments(model: str, serial: str) -> str:
    """Loads the driver, and gives the device arguments of a virtual radio."""
    load()
    return f"type=soapy,driver={DRIVER},model={model},serial={serial}"


def advance(cable: str, to_s: float, bursts: int, timeout_s: float) -> bool:
    """Moves a stepped cable's time on, once its radios hold that many bursts in all."""
    return bool(load().virtual_usrp_advance(cable.encode(), to_s, bursts, timeout_s))
