"""The names of a session's two sides, and of the stations that stand for them on a link."""

from typing import Literal

Side = Literal["client", "server"]
SIDES: tuple[Side, Side] = ("client", "server")

AIRCRAFT = "aircraft"
GROUND = "ground"
STATION_OF: dict[Side, str] = {"client": AIRCRAFT, "server": GROUND}


def other(side: Side) -> Side:
    return "server" if side == "client" else "client"
