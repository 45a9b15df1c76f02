"""Runs TLS handshakes on a machine that may be busy."""

from contextlib import suppress

from aerorig.core.errors import TooLateError
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake

DELAYS_S = (0.1, 0.2, 0.4, 0.4, 0.4, 0.4, 0.4)
"""One way. The longest still has TCP's first answer come before its first timeout."""
FAST = {"rate": 10**8}


def in_time(prepare):
    """Gives the scenario and its result. Where the rig refuses a run as late, a slower follows."""
    for delay_s in DELAYS_S[:-1]:
        with suppress(TooLateError):
            return (handshake := prepare(delay_s)), handshake.measure()
    return (handshake := prepare(DELAYS_S[-1])), handshake.measure()


def shake_hands(bench, on_link=None, *, seed=1, new_log=EventLog, **profile):
    settings = Profile().amended({"protocol": "tls"} | profile)

    def prepare(delay_s):
        link = bench.file.link.choose("packet", FAST | {"delay_s": delay_s} | (on_link or {}))
        return Handshake(bench, new_log(), Configuration(link, settings, seed, timeout_s=120))

    return in_time(prepare)
