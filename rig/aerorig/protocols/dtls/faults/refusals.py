"""Refuses, before anything is sent, the faults that a bench or a link can't have."""

from aerorig.bench.file import BenchFile
from aerorig.bench.link_settings import PacketLink
from aerorig.core.errors import LackingError, UsageError
from aerorig.core.ids import Side
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.faults.kinds import Fade, Restart
from aerorig.targets.kit.declaration import Flag


def check_restart(side: Side, file: BenchFile) -> None:
    if not file.target(side).can_restart:
        raise LackingError(f"the rig can't restart the {side}'s own stack; give it a `reset`")


def check_key_update(side: Side, file: BenchFile) -> None:
    if side in file.black_boxes:
        raise LackingError(f"the rig can't order a key update from the {side}'s own stack")
    if side in file.kits and Flag.KEY_UPDATE not in file.kits[side].declared.can:
        raise LackingError(f"the {side}'s port doesn't declare AERORIG_KEY_UPDATE")


def check_faults(configuration: Configuration, file: BenchFile) -> None:
    link = configuration.link
    for fault in configuration.faults:
        if isinstance(fault, Restart):
            check_restart(fault.side, file)
        if not isinstance(fault, Fade):
            continue
        if isinstance(link, PacketLink):
            raise UsageError(f"the {link.name} link has no channel to fade; lose datagrams instead")
        if fault.depth_db and link.snr_db is None and link.attenuator_db is None:
            raise UsageError("without noise a fade changes nothing; give the link an snr_db")
