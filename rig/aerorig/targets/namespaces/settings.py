"""What can be set of the IP and TCP that Linux runs in a namespace."""

from typing import Annotated

from pydantic import Field

from aerorig.core.settings import Settings

SMALLEST_IPV6_MTU = 1280
ETHERNET_MTU = 1500

IpMtu = Annotated[int, Field(ge=160, le=65_535)]
InitialWindow = Annotated[int, Field(ge=1, le=1000)]
CongestionControl = Annotated[str, Field(pattern=r"^[a-z0-9_]{1,15}$")]


class IpSettings(Settings):
    """The defaults are those of Linux's own source, whatever this PC has been tuned to."""

    mtu: IpMtu = ETHERNET_MTU
    """The largest IP packet. IPv6 allows none below 1280, so there it holds only TCP to less."""
    initial_window: InitialWindow = 10
    """In segments. The default is that of RFC 6928."""
    congestion_control: CongestionControl = "cubic"
