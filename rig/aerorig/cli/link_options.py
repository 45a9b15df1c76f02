"""The options that choose a link and its conditions."""

from typing import Annotated

from typer import Option

from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import Link
from aerorig.settings import assignments

Name = Annotated[str, Option(help="vhf, hf, packet, satellite, iridium or ldacs.")]
Equipment = Annotated[
    str | None,
    Option(metavar="deployed|ideal", help="As in service, or a best case [default: deployed]."),
]
Conditions = Annotated[
    str | None,
    Option(
        metavar="quiet|operational",
        help="A clean channel, or one with traffic and noise [default: quiet].",
    ),
]
Snr = Annotated[
    float | None, Option(metavar="DB", help="Es/N0 on VHF, SNR in 3 kHz on HF [default: clean].")
]
ImplementationLoss = Annotated[
    float | None,
    Option(metavar="DB", help="How much more SNR the receivers need than the rig's [default: 0]."),
]
Channel = Annotated[str | None, Option(help="HF fading preset [default: awgn, no fading].")]
Rate = Annotated[
    str | None,
    Option(metavar="BIT/S", help="HF: 300, 600, 1200, 1800 or adaptive [default: 1800]."),
]
Load = Annotated[float | None, Option(help="Share that other traffic takes, 0 to 1.")]
Loss = Annotated[float | None, Option(help="Share of datagrams lost at random, 0 to 1.")]
Headers = Annotated[
    str | None, Option(metavar="full|compressed", help="IPv6 and UDP headers [default: full].")
]
TxLead = Annotated[
    float | None, Option(metavar="SECONDS", help="The host's transmit lead [default: 0].")
]
Assignments = Annotated[
    list[str] | None, Option(metavar="KEY=VALUE", help="Any link setting. Repeatable.")
]


def choose(bench: BenchFile, name: str, assigned: list[str] | None, **options: object) -> Link:
    """Give the bench's link with the options that were given, each under its setting's name."""
    return bench.link.choose(name, options | assignments(assigned or ()))
