"""What the RFCs leave optional. Each function reads a control, and says what the stack lacks."""

from collections.abc import Callable

from aerorig.protocols.dtls.scripted.script import DTLS_12, DTLS_13
from aerorig.protocols.dtls.scripted.session import TrialSession
from aerorig.wire.names import Extension

Need = Callable[[TrialSession], str | None]


def _answer(control: TrialSession, kind: Extension) -> bytes | None:
    """Give the stack's own extension, if both hellos have it."""
    wire = control.wire
    if not (wire.hello and wire.offers and kind in wire.hello.extensions):
        return None
    own = wire.hello if control.result.stack == "server" else wire.offers[-1]
    return own.extensions.get(kind)


def _agrees_on(kind: Extension, lack: str) -> Need:
    """A control that failed shows no lack. It fails the test."""
    return lambda trial: lack if trial.result.carried_on and _answer(trial, kind) is None else None


def _wants_an_id(control: TrialSession) -> str | None:
    is_empty = _answer(control, Extension.CONNECTION_ID) == b"\0"
    return "asks for an empty connection ID" if is_empty else None


def _asks_for_a_cookie(control: TrialSession) -> str | None:
    lacks = control.result.carried_on and not control.wire.shortcuts.cookie
    return "asks for no cookie" if lacks else None


def _asks_for_no_certificate(control: TrialSession) -> str | None:
    return "asks for a certificate" if "CertificateRequest" in control.result.heard else None


def _both_versions(control: TrialSession) -> str | None:
    offers = control.wire.offers
    if control.result.stack == "client":
        lacks = bool(offers) and not {DTLS_12, DTLS_13} <= set(offers[0].versions)
    else:
        lacks = "protocol_version" in control.result.alerts
    return "speaks one DTLS version at a time" if lacks else None


FEATURES: dict[str, Need] = {
    "asks for a cookie": _asks_for_a_cookie,
    "asks for no certificate": _asks_for_no_certificate,
    "agrees on connection IDs": _agrees_on(Extension.CONNECTION_ID, "has no connection IDs"),
    "wants a connection ID": _wants_an_id,
    "agrees on secure renegotiation": _agrees_on(
        Extension.RENEGOTIATION_INFO, "has no renegotiation_info"
    ),
    "speaks both versions at once": _both_versions,
}
