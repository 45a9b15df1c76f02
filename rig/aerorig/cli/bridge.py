"""`aerorig bridge`"""

import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Option

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.bench.radios import print_notices
from aerorig.cli import common
from aerorig.cli.bridge_view import counter_display
from aerorig.cli.link_options import ChooseLink, with_link_options
from aerorig.core.errors import UsageError
from aerorig.core.seeds import checked_seed
from aerorig.evidence.folder import Recording, output_folder
from aerorig.scenarios.bridge import DEFAULT_QUEUE_BYTES, Bridge, BridgeSetup
from aerorig.targets.udp import Address


@with_link_options
def bridge(
    link: ChooseLink,
    listen: Annotated[
        str,
        Option(metavar="[HOST:]PORT", help="Where clients send. HOST is 127.0.0.1 unless given."),
    ],
    forward: Annotated[str, Option(metavar="[HOST:]PORT", help="Where the server listens.")],
    queue: Annotated[
        int, Option(metavar="BYTES", min=256, max=1 << 24, help="The most that waits, each way.")
    ] = DEFAULT_QUEUE_BYTES,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the event log and the capture here.")
    ] = None,
    bench: common.BenchOption = None,
    require_hardware: common.RequireHardwareOption = False,
    seed: common.SeedOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Carry any program's UDP over a link, in real time, until Ctrl-C."""
    bench_file = load_bench(bench, clock="wall")
    setup = BridgeSetup(
        link(bench_file),
        _address("--listen", listen),
        _address("--forward", forward),
        checked_seed(seed),
        queue,
    )
    with (
        Bench(bench_file, require_hardware=require_hardware) as rig,
        closing(Bridge(rig, setup)) as carrier,
    ):
        print_notices(rig.radios.announce(setup.link.name))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: carrier.stop())
        with Recording(out and output_folder(out)) as recording:
            print(
                f"Carrying UDP from {carrier.address} to {setup.forward} over {setup.link.name} "
                f"({carrier.counts.mode}), with {setup.link.equipment} equipment in "
                f"{setup.link.conditions} conditions, seed {setup.seed}. Ctrl-C stops it.",
                file=sys.stderr,
            )
            with counter_display(carrier.address, as_json) as show:
                carrier.run(recording.log, show)


def _address(option: str, text: str) -> Address:
    try:
        return Address.parse(text)
    except ValueError as error:
        raise UsageError(f"{option} {text!r}: {error}") from None
