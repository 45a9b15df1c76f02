"""Writes a commented bench file for the radios and serial ports that were found."""

import json
import textwrap
from collections.abc import Sequence

from aerorig.bench.detection import Address
from aerorig.bench.radio_models import USB_TYPE

_OPENING = """\
# An Aerorig bench. Check it with: aerorig doctor --bench FILE
# docs/reference/settings.md explains every key, and docs/tasks/lab.md the cabling.
version = 1
name = {name}
# fallback = false              # a link without radios is then a bench fault, and not loopback

[client]
kind = "local"                  # the agent runs on this PC
# For a board, put one of these in place of that line. docs/tasks/boards.md gives the steps.
#
# kind = "serial"
# board = "p2020"               # or pi2, for a 32-bit Pi, or pi4; built by `make agent-p2020`
# console = {console}
# user = "root"
# password_env = "BOARD_PASSWORD"   # the variable that holds its password, if it has one
# ip = "192.168.1.20"           # its Ethernet address, for runs on radios
#
# kind = "ssh"
# board = "pi4"
# host = "pilot@raspberrypi.local"
# power_cycle = "uhubctl -a cycle -l 1-1"   # run on this PC when the board has hung
#
# kind = "qemu"                 # no board: its agent under emulation
# board = "p2020"

[server]
kind = "local"
"""

_PAIR = """\
[radio.{link}]
frequency_hz = {frequency_hz:_}
{radios}
# Nothing is transmitted until you have cabled the radios, and said so in these two lines:
# path = "cabled"
# attenuation_db = 50
# tx_gain_db = 60               # 0 unless set; `aerorig doctor` says when to raise it
# rx_gain_db = 35
# tx_lead_s = 0.05
# calibrated_until = 2030-01-31
"""

_FREQUENCIES_HZ = {"vhf": 136_975_000, "hf": 8_942_000}
_EXAMPLES = {
    "vhf": ("type=b200,serial=31A0001", "type=b200,serial=31A0002"),
    "hf": ("type=usrp2,addr=192.168.10.2", "type=usrp2,addr=192.168.20.2"),
}


def usable(found: Sequence[Address]) -> list[str]:
    """Give arguments that name each USRP without a broadcast, those on USB first."""
    return [
        ",".join(f"{key}={each[key]}" for key in ("type", "addr", "serial") if each.get(key))
        for each in sorted(found, key=lambda each: each["type"] != USB_TYPE)
    ]


def bench_text(name: str, radios: Sequence[str], consoles: Sequence[str] = ()) -> str:
    """Give the first two radios to VHF. Every other radio table is an example, in comments."""
    console = _quoted(consoles[0] if consoles else "/dev/ttyUSB0")
    parts = [_OPENING.format(name=_quoted(name), console=console)]
    for link, examples in _EXAMPLES.items():
        named = radios[:2] if link == "vhf" else []
        aircraft, ground = map(_quoted, [*named, *examples[len(named) :]])
        lines = (
            f"both = {aircraft}" if len(named) == 1 else f"aircraft = {aircraft}\nground = {ground}"
        )
        table = _PAIR.format(link=link, frequency_hz=_FREQUENCIES_HZ[link], radios=lines)
        parts.append(table if len(named) == 2 else textwrap.indent(table, "# "))
    if others := [*radios[2:], *consoles[1:]]:
        parts.append("".join(f"# Also found: {_quoted(each)}\n" for each in others))
    return "\n".join(parts)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's escapes are all TOML's too.
