"""Runs a command, and turns the rig's errors into one message and an exit code."""

import errno
import gc
import io
import signal
import sys
from typing import Annotated

import typer

from aeromodem.errors import InputError
from aerorig.cli.commands import Commands, plain_typer
from aerorig.cli.pipes import outlast_readers
from aerorig.core.errors import BenchError, EvidenceError, UsageError

app = plain_typer(
    cls=Commands, no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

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
    if isinstance(sys.stdout, io.TextIOWrapper):  # The locale may lack an arrow or a user's letter.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UsageError, InputError, EvidenceError) as error:
        _stop(f"error: {error}", UsageError.exit_code)
    except BenchError as error:
        _stop(f"bench fault: {error}", BenchError.exit_code)
    except ModuleNotFoundError as error:
        _stop(
            f"bench fault: {error}; install Aerorig again, in an environment made with "
            "`/usr/bin/python3 -m venv --system-site-packages`",
            BenchError.exit_code,
        )
    except OSError as error:
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP):
            _stop(f"error: {error.filename}: {error.strerror}", UsageError.exit_code)
        _stop(
            f"bench fault: {error.strerror or error} {error.filename or ''}", BenchError.exit_code
        )
    finally:
        gc.freeze()  # Or Python's exit would search every object for garbage, several times.


def _stop(message: str, exit_code: int) -> None:
    print(f"aerorig: {message}".rstrip(), file=sys.stderr)
    sys.exit(exit_code)
