"""`aerorig bridge`"""

import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.link_settings import Link, PacketLink
from aerorig.bench.radios import print_notices
from aerorig.cli import common
from aerorig.cli.bridge_view import View, counter_display, tun_view, udp_view
from aerorig.cli.link_options import ChooseLink, with_link_options
from aerorig.core.errors import UsageError
from aerorig.core.ids import Side
from aerorig.core.seeds import checked_seed
from aerorig.core.settings import amend
from aerorig.evidence.folder import Recording, output_folder
from aerorig.scenarios.bridges.base import DEFAULT_QUEUE_BYTES, Bridge, BridgeSetup
from aerorig.scenarios.bridges.tun import TunBridge
from aerorig.scenarios.bridges.udp import UdpBridge
from aerorig.targets.namespaces.settings import ETHERNET_MTU, IpSettings
from aerorig.targets.udp import Address


def _text(metavar: str, words: str) -> Any:
    return Option(metavar=metavar, help=words)


@with_link_options
def bridge(
    link: ChooseLink,
    listen: Annotated[
        str | None, _text("[HOST:]PORT", "Where UDP clients send. HOST is 127.0.0.1 unless given.")
    ] = None,
    forward: Annotated[str | None, _text("[HOST:]PORT", "Where the UDP server listens.")] = None,
    tun: Annotated[
        bool, Option("--tun", help="Carry any IP, between two new network namespaces.")
    ] = False,
    client: Annotated[
        str | None,
        _text(
            "COMMAND",
            "With --tun: a shell command for the aircraft, whose end stops the bridge. It starts "
            "once the link is up and the server has opened a port, or has had 5 s to.",
        ),
    ] = None,
    server: Annotated[
        str | None,
        _text("COMMAND", "With --tun: a shell command for the ground. It starts at once."),
    ] = None,
    mtu: Annotated[
        int | None,
        _text(
            "BYTES",
            "With --tun: the largest IP packet. IPv6 allows none below 1280, so less holds only "
            "for IPv4 and TCP [default: 1500, or a smaller link_mtu].",
        ),
    ] = None,
    initial_window: Annotated[
        int | None, _text("SEGMENTS", "With --tun: TCP's initial window [default: 10].")
    ] = None,
    congestion_control: Annotated[
        str | None, _text("NAME", "With --tun: TCP's congestion control [default: cubic].")
    ] = None,
    queue: Annotated[
        int,
        Option(
            metavar="BYTES",
            min=256,
            max=1 << 24,
            help="The most that may wait or be in transit, each way.",
        ),
    ] = DEFAULT_QUEUE_BYTES,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the event log and the capture here.")
    ] = None,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Carry any program's UDP, or with --tun any IP, over a link, in real time, until Ctrl-C."""
    sides: dict[Side, str | None] = {"client": client, "server": server}
    commands = {side: command for side, command in sides.items() if command is not None}
    ip = {"mtu": mtu, "initial_window": initial_window, "congestion_control": congestion_control}
    _check_options(
        tun, {"listen": listen, "forward": forward}, {"client": client, "server": server} | ip
    )
    bench_file = load_bench(bench, clock="wall")
    setup = BridgeSetup(link(bench_file), checked_seed(seed), queue)
    with Bench(bench_file, require_hardware=require_hardware) as rig:

        def serve(carrier: Bridge, view: View) -> None:
            print_notices(rig.radios.announce(setup.link.name))
            _on_signals(carrier.stop)
            with (
                Recording(out and output_folder(out)) as recording,
                counter_display(view, as_json) as show,
            ):
                carrier.run(recording.log, show)

        if listen is not None and forward is not None:
            ends = _address("--listen", listen), _address("--forward", forward)
            with closing(UdpBridge(rig, setup, *ends)) as udp:
                serve(udp, udp_view(udp, setup, ends[1]))
            return
        settings = _ip_settings(setup.link, ip)
        with closing(TunBridge(rig, setup, settings, commands, output_to_stderr=as_json)) as joined:
            serve(joined, tun_view(joined, setup, shares_terminal=bool(commands)))
        if joined.programs.failure:
            print(f"aerorig: {joined.programs.failure}", file=sys.stderr)
        joined.confirm()
        raise typer.Exit(1 if joined.programs.failure else 0)


def _check_options(tun: bool, of_udp: Mapping[str, Any], of_tun: Mapping[str, Any]) -> None:
    for name, value in (of_udp if tun else of_tun).items():
        if value is not None:
            raise UsageError(
                f"--{name.replace('_', '-')} {'does not go' if tun else 'goes only'} with --tun"
            )
    if not tun and None in of_udp.values():
        raise UsageError("give --listen and --forward to carry UDP, or --tun to carry any IP")
    for name, value in of_tun.items():
        if isinstance(value, str) and not value.strip():
            raise UsageError(f"--{name.replace('_', '-')} is empty")


def _ip_settings(link: Link, given: Mapping[str, Any]) -> IpSettings:
    fitting = min(ETHERNET_MTU, link.link_mtu) if isinstance(link, PacketLink) else None
    return amend(IpSettings(), {**given, "mtu": fitting} if given["mtu"] is None else given, "")


def _on_signals(stop: Callable[[], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop())


def _address(option: str, text: str) -> Address:
    try:
        return Address.parse(text)
    except ValueError as error:
        raise UsageError(f"{option} {text!r}: {error}") from None
