"""`aerorig study`"""

import typer

from aerorig.cli.study import farooq2023, hamel2023, varner2025

app = typer.Typer(
    no_args_is_help=True,
    help="Repeat a published table of single operations, beside its figures.\n\n"
    "Studies of handshakes are campaigns, such as `aerorig campaign embedded`.",
)
app.command()(farooq2023.farooq2023)
app.command()(hamel2023.hamel2023)
app.command()(varner2025.varner2025)
