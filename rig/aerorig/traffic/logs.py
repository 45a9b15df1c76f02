"""Reads the messages in the JSON logs of dumpvdl2 and dumphfdl."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from aerorig.core.errors import UsageError

Application = Literal["CPDLC", "ADS-C", "airline"]

_ACARS_ACKNOWLEDGEMENT = "_d"
_CODED_TEXT = re.compile(r"\.(?:AT1|CR1|CC1|DR1|ADS|DIS).{7}((?:[0-9A-F]{2})+)\s*$")
"""ARINC 622: the application, the registration, and then the message and its CRC in hexadecimal."""
_CRC_BYTES = 2
_AVLC_BYTES, _ATN_HEADER_BYTES = 13, 20
"""Of a burst: flags, addresses and FCS; and about what X.25, compressed CLNP and COTP take."""


@dataclass(frozen=True)
class Sighting:
    """A frame to or from an aircraft, and the message in it if there is one."""

    time_s: float
    aircraft: str
    sender: Literal["aircraft", "ground"]
    application: Application | None = None
    size_bytes: int = 0
    identity: str = ""
    """The same for a frame that was resent, or that two receivers logged."""


def read_sightings(path: Path) -> Iterator[Sighting]:
    """A last line that the decoder hasn't finished is left out."""
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):  # noqa: B007
                is_cut_short = not line.endswith("\n") and not line.rstrip().endswith("}}")
                if line.strip() and not is_cut_short and (found := _read(json.loads(line))):
                    yield found
    except OSError as error:
        raise UsageError(f"can't read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UsageError(
            f"{path}, line {number}: not a frame as dumpvdl2 and dumphfdl write it with "
            "--output decoded:json:file:path=FILE"
        ) from None


def _read(line: dict[str, Any]) -> Sighting | None:
    frame = line.get("vdl2") or line["hfdl"]
    unit = frame.get("avlc") or frame.get("lpdu")
    if not unit or unit.get("err") or "src" not in unit:
        return None
    from_aircraft = unit["src"]["type"] == "Aircraft"
    end = unit["src" if from_aircraft else "dst"]
    if end["type"] != "Aircraft" or end.get("addr") == "FFFFFF":
        return None
    acars = unit.get("acars") or unit.get("hfnpdu", {}).get("acars") or {}
    known = end.get("addr") or (end.get("ac_info") or unit.get("ac_info") or {}).get("icao")
    station = unit["dst" if from_aircraft else "src"].get("id")
    aircraft = str(known or f"{frame.get('freq')} {station} {end['id']}")
    time_s = frame["t"]["sec"] + frame["t"]["usec"] / 1e6
    application, size = _of_acars(acars) if acars else _of_atn(unit, frame)
    identity = json.dumps(acars or unit.get("x25"), sort_keys=True)
    sender: Literal["aircraft", "ground"] = "aircraft" if from_aircraft else "ground"
    return Sighting(time_s, aircraft, sender, application, size, identity)


def _of_acars(acars: dict[str, Any]) -> tuple[Application | None, int]:
    if acars.get("err") or acars.get("label") == _ACARS_ACKNOWLEDGEMENT:
        return None, 0
    text, inner = acars.get("msg_text", ""), acars.get("arinc622", {})
    application: Application = "CPDLC" if "cpdlc" in inner else "airline"
    application = "ADS-C" if "adsc" in inner else application
    if application != "airline" and (coded := _CODED_TEXT.search(text)):
        return application, len(coded[1]) // 2 - _CRC_BYTES
    return application, len(text)


def _of_atn(unit: dict[str, Any], frame: dict[str, Any]) -> tuple[Application | None, int]:
    """The log has no size but the burst's. Routing and transport control are no messages."""
    names = set(_keys(unit.get("x25")))
    size = frame.get("burst_len_octets", 0) - _AVLC_BYTES - _ATN_HEADER_BYTES
    if names & {"cpdlc", "context_mgmt"}:
        return "CPDLC", size
    return ("ADS-C", size) if "adsc_v2" in names else (None, 0)


def _keys(value: object) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield key
        yield from _keys(inner)
