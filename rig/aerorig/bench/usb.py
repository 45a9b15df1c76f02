"""Sees USB radios as the kernel does, which includes those that UHD passes over in silence."""

import os
from dataclasses import dataclass
from pathlib import Path

DEVICES = Path("/sys/bus/usb/devices")
NODES = Path("/dev/bus/usb")
_B206MINI = "2500:0023"
_MODELS = {
    "2500:0020": "B200 or B210",
    "2500:0021": "B200mini",
    "2500:0022": "B205mini",
    _B206MINI: "B206mini",
    "3923:7813": "NI B200",
    "3923:7814": "NI B210",
}
"""By their USB identities, as UHD's b200_iface.hpp has them."""
_UDEV_RULE = 'SUBSYSTEMS=="usb", ATTRS{{idVendor}}=="{}", ATTRS{{idProduct}}=="{}", MODE:="0666"'


@dataclass(frozen=True)
class UsbRadio:
    model: str
    identity: str
    speed_mbit_s: str
    accessible: bool
    """Whether this user may open it."""


def radios() -> list[UsbRadio]:
    found = []
    for device in sorted(vendor.parent for vendor in DEVICES.glob("*/idVendor")):
        identity = f"{read_attribute(device / 'idVendor')}:{read_attribute(device / 'idProduct')}"
        if identity in _MODELS:
            node = (
                NODES
                / read_attribute(device / "busnum").zfill(3)
                / read_attribute(device / "devnum").zfill(3)
            )
            barred = node.exists() and not os.access(node, os.R_OK | os.W_OK)
            found.append(
                UsbRadio(_MODELS[identity], identity, read_attribute(device / "speed"), not barred)
            )
    return found


def why_stuck() -> str:
    """Give the likeliest reason that UHD sees fewer radios than are attached."""
    attached, stuck = radios(), "a USB radio is attached but won't open"
    if barred := next((each for each in attached if not each.accessible), None):
        return (
            f"{stuck}: this user may not use the {barred.model}. Put the line "
            f"`{_UDEV_RULE.format(*barred.identity.split(':'))}` in "
            "/etc/udev/rules.d/60-usrp.rules, and plug it in again"
        )
    if any(each.identity == _B206MINI for each in attached):
        return f"{stuck}: a B206mini needs a newer UHD than Debian 12's 4.3, and its firmware"
    return (
        f"{stuck}: fetch its firmware with `uhd_images_downloader`, and stop any program that "
        "holds it"
    )


def read_attribute(attribute: Path) -> str:
    """Give what a file of the kernel's says, or nothing if it is not there."""
    try:
        return attribute.read_text().strip()
    except OSError:
        return ""
