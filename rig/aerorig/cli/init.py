"""`aerorig init`"""

import shlex
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from serial.tools.list_ports import comports

from aeromodem.usrp.process import RadioProcess
from aerorig.bench import usb
from aerorig.bench.detection import find_radios
from aerorig.bench.radio_models import USB_TYPE
from aerorig.bench.radios import print_notices
from aerorig.bench.template import bench_text, usable
from aerorig.core.errors import UsageError


def init(
    file: Annotated[Path, typer.Argument(help="The bench file to write.")] = Path("bench.toml"),
    search: Annotated[
        bool, typer.Option("--search", help="Also broadcast on the network, to find radios there.")
    ] = False,
) -> None:
    """Write a commented bench file, naming the radios and serial adapters that are attached."""
    with closing(RadioProcess()) as process:
        found = find_radios(process, {} if search else {"type": USB_TYPE})
    radios = usable(found)
    consoles = sorted(port.device for port in comports() if port.vid is not None)
    try:
        with file.open("x", encoding="utf-8") as out:
            out.write(bench_text(file.stem, radios, consoles))
    except FileExistsError:
        raise UsageError(f"{file} exists already; give another name") from None
    except OSError as error:
        raise UsageError(f"can't write {file}: {error.strerror}") from None

    if len(usb.radios()) > sum(each.get("type") == USB_TYPE for each in found):
        print_notices([usb.why_stuck()])
    if len(radios) >= 2:
        print(f"Wrote {file}, with {radios[0]} and {radios[1]} on VHF.")
        print("Cable them as docs/tasks/lab.md shows, and fill in `path` and `attenuation_db`.")
    elif radios:
        print(f"Wrote {file}. Both links are in loopback: only one radio was found, {radios[0]}.")
        print("To use it, cable it to itself (docs/tasks/lab.md), and uncomment a radio table.")
    else:
        print(f"Wrote {file}. Both links are in loopback: no radio was found.")
    adapters = f" Serial adapters: {', '.join(consoles)}." if consoles else ""
    print(f"Both targets run on this PC; the comments show how to use a board.{adapters}")
    print(f"Check it with: aerorig doctor --bench {shlex.quote(str(file))}")
