"""Gathers the commands, and turns the rig's errors into one message and an exit code."""

import errno
import signal
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from aeromodem.errors import InputError
from aerorig.cli import (
    airspace,
    algorithms,
    analyse,
    bridge,
    campaign,
    certs,
    compare,
    doctor,
    handshake,
    init,
    keygen,
    known_answers,
    modem,
    mutate,
    partition,
    replay,
    report,
    run,
    speed,
    traffic,
    verify,
)
from aerorig.cli.pipes import outlast_readers
from aerorig.core.errors import BenchError, EvidenceError, UsageError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command()(handshake.handshake)
app.command()(analyse.analyse)
app.command()(mutate.mutate)
app.command()(airspace.airspace)
app.command()(traffic.traffic)
app.command()(bridge.bridge)
app.command()(certs.certs)
app.command()(campaign.campaign)
app.add_typer(modem.app, name="modem")
app.add_typer(partition.app, name="partition")
app.command()(algorithms.algorithms)
app.command()(speed.speed)
app.command()(known_answers.known_answers)
app.command()(init.init)
app.command()(doctor.doctor)
app.command()(keygen.keygen)
app.command()(verify.verify)
app.command()(verify.countersign)
app.command()(compare.compare)
app.command()(replay.replay)
app.command()(report.report)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"aerorig {version('aerorig')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Measures and verifies post-quantum DTLS over aeronautical radio links.

    Exit codes: 0 passed, 1 what was tested failed, 2 wrong usage or input, 3 the bench failed.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    outlast_readers()
    try:
        app()
    except (UsageError, InputError, EvidenceError) as error:
        _stop(f"error: {error}", UsageError.exit_code)
    except BenchError as error:
        _stop(f"bench fault: {error}", BenchError.exit_code)
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):
            _stop(f"error: {error.filename}: {error.strerror}", UsageError.exit_code)
        _stop(
            f"bench fault: {error.strerror or error} {error.filename or ''}", BenchError.exit_code
        )


def _stop(message: str, exit_code: int) -> None:
    print(f"aerorig: {message}".rstrip(), file=sys.stderr)
    sys.exit(exit_code)
