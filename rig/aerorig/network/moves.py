"""Takes one session's path to another link, or changes the channel under the link that it has."""

from aerorig.bench.link_settings import Link, PacketLink
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.scheduler import Procedure
from aerorig.events import SessionMoved
from aerorig.links.hfdl.parameters import HfdlParameters
from aerorig.links.vdl2.parameters import Vdl2Parameters
from aerorig.network.datalink import DataLink
from aerorig.network.handoff_rules import HandoffRules
from aerorig.network.path import Path
from aerorig.network.run import Run

_OF_ANY_CHANNEL = ("delay_s", "loss", "loss_run")
_OF_A_RADIO_CHANNEL = (
    "snr_db",
    "implementation_loss_db",
    "channel",
    "carrier_offset_hz",
    "clock_offset_ppm",
)
_OF_A_PACKET_CHANNEL = ("rate", "rate_to_aircraft", "load", "jitter_s", "reorder", "reorder_s")
_LAST_GROUND_ADDRESS, _LAST_HF_STATION = 0xFFFFFE, 127


def move(run: Run, path: Path, settings: Link, *, handoff: bool) -> Procedure[str | None]:
    """Give the reason if the new link doesn't come up. The old one is kept for TG5 more."""
    old = path.link
    if any(mode.endswith("radio") for mode in (old.added.mode, run.bench.mode(settings))):
        raise LackingError("a session can't move to or from a link on radios")
    new = run.add_link(settings)
    if reason := (yield from new.set_up(handoff=handoff)):
        new.remove()
        return reason
    path.move_to(new)
    path.record.add(SessionMoved(link=settings.name, handoff=handoff))
    run.scheduler.call_at(run.scheduler.now_s + HandoffRules().tg5_s, old.remove)
    return None


def next_station(link: Link, old: DataLink) -> Link:
    """Give the link through another ground station than the old link's."""
    before = old.settings
    if isinstance(before, Vdl2Parameters):
        update = {"ground_address": before.ground_address % _LAST_GROUND_ADDRESS + 1}
    elif isinstance(before, HfdlParameters):
        update = {"ground_station_id": before.ground_station_id % _LAST_HF_STATION + 1}
    else:
        raise UsageError(f"the {link.name} link has no ground stations to hand off between")
    return link.model_copy(update=update)


def beyond_the_channel(old: Link, new: Link) -> list[str]:
    """Name the settings that differ, and that only a new link can have."""
    if type(old) is not type(new):
        return ["link"]
    return [key for key, value in new if value != getattr(old, key) and key not in _keys(new)]


def change_channel(link: DataLink, old: Link, new: Link) -> None:
    for key in beyond_the_channel(old, new):
        raise UsageError(
            f"{key} can't change while the link is up, so move to a new link. "
            f"These can: {', '.join(_keys(old))}"
        )
    link.change_channel({key: value for key, value in new if value != getattr(old, key)})


def _keys(link: Link) -> tuple[str, ...]:
    own = _OF_A_PACKET_CHANNEL if isinstance(link, PacketLink) else _OF_A_RADIO_CHANNEL
    return (*own, *_OF_ANY_CHANNEL)
