"""What of the PC bears on its radios, for somebody who must find a fault from afar."""

import os
import platform
import resource
from dataclasses import asdict
from pathlib import Path
from typing import Any

from aerorig.bench import usb

_KERNEL_SETTINGS = {
    "net.core.rmem_max": "/proc/sys/net/core/rmem_max",
    "net.core.wmem_max": "/proc/sys/net/core/wmem_max",
    "governor": "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
    "usbfs_memory_mb": "/sys/module/usbcore/parameters/usbfs_memory_mb",
}
_PORTS = Path("/sys/class/net")


def describe_host() -> dict[str, Any]:
    ports = sorted(each.parent for each in _PORTS.glob("*/device"))
    return {
        "system": platform.platform(),
        "cpus": len(os.sched_getaffinity(0)),
        "load": [round(each, 2) for each in os.getloadavg()],
        "real_time_priority_limit": resource.getrlimit(resource.RLIMIT_RTPRIO)[0],
        **{name: usb.read_attribute(Path(path)) for name, path in _KERNEL_SETTINGS.items()},
        "usb_radios": [asdict(each) for each in usb.radios()],
        "network_ports": {
            port.name: {
                name: usb.read_attribute(port / name)
                for name in ("operstate", "speed", "mtu", "statistics/rx_dropped")
            }
            for port in ports
        },
    }
