"""A user's stack on the C kit. It is stepped as the agent is, and its crash is its own failure."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from aerorig.core.clock import WallClock
from aerorig.core.errors import BenchError, UsageError
from aerorig.core.ids import Side
from aerorig.events import Abilities, ProgramCrashed, ProgramPrinted
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.stepped import SteppedEndpoint
from aerorig.targets.kit.agent import KitAgent
from aerorig.targets.kit.declaration import Flag
from aerorig.targets.kit.lines import FirmwareError
from aerorig.targets.messages import Step


class KitEndpoint(SteppedEndpoint):
    def __init__(
        self,
        side: Side,
        wiring: Wiring,
        kit: KitAgent,
        name: str,
        cpu_on_clock: bool,
        age_s: int = 0,
    ) -> None:
        if cpu_on_clock and not kit.declared.cycles_per_s:
            raise UsageError(f"--cpu-on-clock needs the {side}'s CPU time; give its port `cycles`")
        super().__init__(side, wiring, kit, name, cpu_on_clock, age_s)
        self.abilities = Abilities(on_kit=True, logs_keys=Flag.KEY_LOG in kit.declared.can)
        self._kit = kit
        self._source = 0
        self._is_over = False

    def change_port(self) -> bool:
        self._source += 1
        return True

    def catch_up(self) -> None:
        if self._is_open:
            try:
                self._kit.ping()
            except FirmwareError as error:
                self._crash(error)

    def take_leave(self) -> list[bytes]:
        self.close()
        if self.state == "established" and self._kit.holds(self._name):
            with suppress(BenchError):
                return self._ask({"shut_down": True}).datagrams
        return []

    def close(self) -> None:
        self._is_over = True
        super().close()

    @property
    def _is_open(self) -> bool:
        """In an airspace, the aircraft's next session takes this one's place."""
        return not self._is_over and self._kit.holds(self._name)

    def _deliver(self, datagram: bytes) -> None:
        moves = self._wiring.path.flows["client"] if self.side == "server" else 0
        self._step(datagram=datagram, source=self._source + moves)

    def _step(self, **inputs: Any) -> None:
        if self._is_open:
            inputs = self._with_new_timer(inputs)
            self._conclude(partial(self._ask, inputs), inputs)
        else:
            self._deadline_us = None

    def _conclude(self, outcome: Callable[[], Step], inputs: dict[str, Any]) -> None:
        try:
            step = outcome()
        except FirmwareError as error:
            self._crash(error)
            return
        if why := step.unsent_because:
            self._wiring.record.add(ProgramPrinted(side=self.side, text=f"not sent: {why}\n"))
        flows = self._wiring.path.flows
        if self.side == "server" and step.peer_address == flows["client"]:
            flows["server"] = flows["client"]
        self._take(step, inputs)

    def _crash(self, error: FirmwareError) -> None:
        self._is_over, self._deadline_us = True, None
        self._alarm.set(None)
        self._wiring.record.add(ProgramCrashed(side=self.side, how=str(error)))
        self._become("failed", str(error).removeprefix(f"{self._kit.name} "))


class LiveKitEndpoint(KitEndpoint):
    """In real time a thread takes the steps, so that the link runs on while the target computes."""

    def __init__(
        self, side: Side, wiring: Wiring, clock: WallClock, kit: KitAgent, name: str, age_s: int = 0
    ) -> None:
        super().__init__(side, wiring, kit, name, cpu_on_clock=False, age_s=age_s)
        self._clock = clock
        self._worker = ThreadPoolExecutor(1, thread_name_prefix=side)
        self._pending: list[tuple[Future[Step | None], dict[str, Any]]] = []

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def catch_up(self) -> None:
        while self._pending:
            self._take_first()
        super().catch_up()

    def close(self) -> None:
        super().close()
        self._pending.clear()
        self._worker.shutdown(cancel_futures=True)

    def _step(self, **inputs: Any) -> None:
        if not self._is_over:
            inputs = self._with_new_timer(inputs)
            future = self._worker.submit(lambda: self._ask(inputs) if self._is_open else None)
            self._pending.append((future, inputs))
            future.add_done_callback(lambda _: self._clock.post(self._take_those_done))

    def _take_those_done(self) -> None:
        while self._pending and self._pending[0][0].done():
            self._take_first()

    def _take_first(self) -> None:
        future, inputs = self._pending.pop(0)
        if future.exception() or future.result():
            self._conclude(future.result, inputs)  # type: ignore[arg-type]
        else:
            self._deadline_us = None
