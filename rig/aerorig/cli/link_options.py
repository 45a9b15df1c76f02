"""The options that choose a link and its conditions, which several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import Link
from aerorig.core.errors import UsageError
from aerorig.core.settings import assignments

ChooseLink = Callable[[BenchFile], Link]
ChooseAnyLink = Callable[[BenchFile], Link | None]

_BY_NAME = inspect.Parameter.KEYWORD_ONLY
_SHORT_FORMS: dict[str, tuple[str, type, str | None, str]] = {
    "equipment": (
        "--equipment",
        str,
        "deployed|ideal",
        "In service, or a best case [default: deployed].",
    ),
    "conditions": (
        "--conditions",
        str,
        "quiet|operational",
        "A clean channel, or a busy and noisy one [default: quiet].",
    ),
    "snr_db": ("--snr", float, "DB", "Es/N0 on VHF, SNR in 3 kHz on HF [default: no noise]."),
    "implementation_loss_db": (
        "--implementation-loss",
        float,
        "DB",
        "How much more SNR the receivers under study need than the rig's [default: 0].",
    ),
    "channel": ("--channel", str, None, "HF fading preset [default: awgn, no fading]."),
    "rate": ("--rate", str, "BIT/S", "HF: 300, 600, 1200, 1800 or adaptive [default: 1800]."),
    "load": ("--load", float, None, "Share that other traffic takes, 0 to 1."),
    "loss": ("--loss", float, None, "Share of datagrams lost at random, 0 to 1."),
    "headers": ("--headers", str, "full|compressed", "IPv6 and UDP headers [default: full]."),
    "tx_lead_s": ("--tx-lead", float, "SECONDS", "The host's transmit lead [default: 0]."),
}
"""By setting: its flag, type, placeholder and help. Any other setting takes `--link-option`."""


def with_link_options(
    command: Callable[..., None], default_link: str | None = "vhf"
) -> Callable[..., None]:
    """Give a command the options, in place of its parameter `link: ChooseLink`."""

    @functools.wraps(command)
    def chosen(link: str | None, link_option: list[str] | None, **given: Any) -> None:
        changes = {name: given.pop(name) for name in _SHORT_FORMS} | assignments(link_option or ())
        if link is None and any(each is not None for each in changes.values()):
            raise UsageError("a link's options go with --link")
        command(
            link=lambda bench: None if link is None else bench.link.choose(link, changes), **given
        )

    def option(name: str, kind: Any, *flag: str, default: Any = None, **words: Any) -> Any:
        typed = Annotated[kind | None, Option(*flag, **words)]
        return inspect.Parameter(name, _BY_NAME, default=default, annotation=typed)

    own = inspect.signature(command).parameters.values()
    parameters = [
        option(
            "link",
            str,
            default=default_link,
            help="The link: vhf, hf, packet, satellite, iridium or ldacs.",
        ),
        *(each.replace(kind=_BY_NAME) for each in own if each.name != "link"),
        *(option(n, k, flag, metavar=m, help=h) for n, (flag, k, m, h) in _SHORT_FORMS.items()),
        option("link_option", list[str], metavar="KEY=VALUE", help="Any link setting. Repeatable."),
    ]
    vars(chosen)["__signature__"] = inspect.Signature(parameters)
    chosen.__annotations__ = {each.name: each.annotation for each in parameters}
    return chosen


def with_optional_link(command: Callable[..., None]) -> Callable[..., None]:
    """The same for a parameter `link: ChooseAnyLink`, which gives None without --link."""
    return with_link_options(command, None)
