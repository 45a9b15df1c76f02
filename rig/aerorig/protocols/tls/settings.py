"""Turns a profile into TCP's settings, and refuses what only DTLS can do."""

from collections.abc import Iterator

from aerorig.core.errors import ImpossibleError
from aerorig.links.headers import HEADER_BYTES
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.shortcuts.options import NOT_IN_OPENSSL
from aerorig.targets.namespaces.settings import IpSettings

WHY_WALL = "TLS runs on Linux's own TCP"


def ip_settings(profile: Profile) -> IpSettings:
    """Unless `ip_mtu` is given, packets are as large as DTLS's would be with the same profile."""
    given = profile.model_dump(include={"initial_window", "congestion_control"}, exclude_none=True)
    return IpSettings(mtu=profile.ip_mtu or profile.client_mtu + HEADER_BYTES["full"], **given)


def check_for_tls(configuration: Configuration) -> None:
    from aerorig.network.tunnel import check_link

    for reason in _obstacles(configuration):
        raise ImpossibleError(reason)
    check_link(configuration.link, ip_settings(configuration.profile))


def _obstacles(configuration: Configuration) -> Iterator[str]:
    profile = configuration.profile
    given = profile.model_fields_set
    for key in ("cookie", "decoy_share"):
        if getattr(profile, key):
            yield f"{key} is for DTLS: under TLS, TCP's own handshake proves the client's address"
    if "timer" in given:
        yield "timer is for DTLS: TLS has none, and leaves resending to TCP"
    if configuration.drop or configuration.faults:
        yield (
            "dropping datagrams and injecting faults are for DTLS; to make TCP resend, give the "
            "link a loss"
        )
    if configuration.cpu_on_clock:
        yield f"--cpu-on-clock is for the simulated clock, and {WHY_WALL} in real time"
    for key in ("address_change", *NOT_IN_OPENSSL):
        if getattr(profile, key):
            yield f"{key} is for DTLS"
    if profile.reconnect == "carry-on":
        yield "reconnect = carry-on is for DTLS; under TLS, use resume"
    if profile.client_mtu != profile.server_mtu:
        yield "under TLS both sides have one MTU; give mtu or ip_mtu"
    if profile.ip_mtu and "client_mtu" in given:
        yield "give mtu or ip_mtu, not both"
