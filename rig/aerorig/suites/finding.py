"""Writes a script as a suite of one test, which `aerorig run` replays."""

from collections.abc import Iterator
from typing import Any

from aerorig.core.ids import other
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.scenarios.mutation import LINK
from aerorig.suites.criteria import LIBRARY

_GAP = "    "


def as_suite(script: Script, settings: dict[str, Any], seed: int) -> str:
    """`settings` are those of `Configure DTLS`."""
    steps = "".join(f"{_GAP}{_GAP.join(step)}\n" for step in _steps(script, settings, seed))
    return (
        f"*** Settings ***\nLibrary{_GAP}{LIBRARY}\n\n\n*** Test Cases ***\n"
        f"Stack Survives A Mutation\n{steps}"
    )


def _steps(script: Script, settings: dict[str, Any], seed: int) -> Iterator[list[str]]:
    terms = script.terms
    yield ["[Documentation]", "With this script, `aerorig mutate` found a crash or a hang."]
    yield ["[Tags]", f"about:{other(script.side)}"]
    yield ["Use Link", "packet", *_named(LINK)]
    yield ["Configure DTLS", *_named(settings)]
    yield ["Use Script Seed", str(seed)]
    if terms.cookie_bytes:
        yield ["Peer Asks For A Cookie", str(terms.cookie_bytes)]
    if terms.shares == ():
        yield ["Peer Offers No Key Share"]
    if terms.connection_id is not None:
        yield ["Peer Uses Connection ID", terms.connection_id.hex(), "needed=false"]
    yield from ([each.keyword, *each.arguments] for each in script.departures)
    yield ["Stack Should Survive"]


def _named(settings: dict[str, Any]) -> list[str]:
    return [f"{key}={value}" for key, value in settings.items() if value is not None]
