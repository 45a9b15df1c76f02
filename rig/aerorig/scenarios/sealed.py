"""Sealed messages between one aircraft and the ground, in a run of their own."""

from collections.abc import Mapping

from aerorig.analysis.sealed import SealedResult
from aerorig.bench.bench import Bench
from aerorig.bench.link_settings import Link
from aerorig.core.ids import Side
from aerorig.events.log import EventLog
from aerorig.network.run import Run
from aerorig.protocols.sealed.datagrams import DEFAULT_MTU
from aerorig.protocols.sealed.module import Module
from aerorig.protocols.sealed.session import SealedMessage, SealedSession


class Exchange:
    def __init__(
        self, bench: Bench, log: EventLog, modules: Mapping[Side, Module], link: Link, seed: int
    ) -> None:
        link = bench.fit(link)
        described = bench.describe(with_targets=False)
        described |= {side: module.supervisor.describe() for side, module in modules.items()}
        self.run = Run(bench, log, seed, link, described=described)
        self.session = SealedSession(self.run, self.run.add_link(link), modules)
        self.record = self.session.record
        self.run.complete(self.session.open())

    def send(
        self, side: Side, plaintext: bytes, *, pair: int = 1, mtu: int = DEFAULT_MTU
    ) -> tuple[SealedMessage, SealedResult]:
        return self.run.complete(self.session.exchange(side, plaintext, pair=pair, mtu=mtu))
