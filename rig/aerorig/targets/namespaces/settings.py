"""What can be set of the IP and TCP that Linux runs in a namespace."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from aerorig.core.settings import Settings

SMALLEST_IPV6_MTU = 1280
ETHERNET_MTU = 1500

IpMtu = Annotated[int, Field(ge=160, le=65_535)]
InitialWindow = Annotated[int, Field(ge=1, le=1000)]


def _as_linux_names_it(given: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_]{1,15}", given):
        raise ValueError("should be the name of one of Linux's, such as cubic, reno or bbr")
    return given.lower()


CongestionControl = Annotated[str, AfterValidator(_as_linux_names_it)]


class IpSettings(Settings):
    """The defaults are those of Linux's own source, whatever this PC has been tuned to."""

    mtu: IpMtu = ETHERNET_MTU
    """The largest IP packet. IPv6 allows none below 1280, so there it holds only TCP to less."""
    initial_window: InitialWindow = 10
    """In segments. The default is that of RFC 6928."""
    congestion_control: CongestionControl = "cubic"
