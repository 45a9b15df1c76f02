"""Sees USB radios as the kernel does, which includes those that UHD passes over in silence."""

from pathlib import Path

DEVICES = Path("/sys/bus/usb/devices")
# UHD's USB identities of Ettus's B200 and B210, B200mini and B205mini, and of NI's B200 and B210.
_B2XX_IDS = {"2500:0020", "2500:0021", "2500:0022", "3923:7813", "3923:7814"}


def count_radios() -> int:
    return sum(_identity(vendor.parent) in _B2XX_IDS for vendor in DEVICES.glob("*/idVendor"))


def _identity(device: Path) -> str:
    try:
        return ":".join((device / name).read_text().strip() for name in ("idVendor", "idProduct"))
    except OSError:  # It has just been unplugged.
        return ""
