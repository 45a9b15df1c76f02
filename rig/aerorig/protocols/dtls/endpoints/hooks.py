"""The bench's commands for a device at an address: `reset` and `trigger`. They run on the PC."""

from aerorig.bench.own_stack import StackSettings
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side
from aerorig.core.scheduler import Procedure, Wait
from aerorig.protocols.dtls.endpoints.base import Wiring
from aerorig.protocols.dtls.endpoints.program import Placeholders, Program
from aerorig.targets.local_host import LocalHost

_POLL_S = 0.02


class Hooks:
    """What a hook leaves running in the background lives until the next reset, or the run's end."""

    def __init__(
        self, side: Side, stack: StackSettings, pc: LocalHost, wiring: Wiring, given: Placeholders
    ) -> None:
        self._stack, self._given = stack, given
        self._scheduler = wiring.scheduler
        self._reset = Program(side, "reset", pc, wiring.record)
        self._trigger = Program(side, "trigger", pc, wiring.record)

    def reset(self) -> Procedure[None]:
        stack, hook = self._stack, self._reset
        for each in (self._reset, self._trigger):
            each.kill()
        self.close()
        if not (stack.reset and stack.address):
            return
        hook.start(self._given.fill(stack.reset, stack.address))
        give_up_s = self._scheduler.now_s + stack.reset_limit_s
        while (status := hook.status) is None:
            hook.read()
            if self._scheduler.now_s > give_up_s:
                raise BenchError(
                    hook.complaint(f"did not end within `reset_limit_s`, {stack.reset_limit_s:g} s")
                )
            yield Wait(lambda: False, self._scheduler.now_s + _POLL_S)
        if status:
            raise BenchError(hook.complaint(hook.ending))

    def trigger(self) -> None:
        if self._stack.trigger and self._stack.address:
            self._trigger.start(self._given.fill(self._stack.trigger, self._stack.address))

    def look(self, *, heard: bool) -> None:
        """Once the client has been `heard`, the trigger has done its work, however it ends."""
        self._reset.read()
        self._trigger.read()
        if not heard and self._trigger.status:
            raise BenchError(self._trigger.complaint(self._trigger.ending))

    def silence(self, what: str) -> BenchError:
        if not self._stack.trigger:
            return BenchError(f"the client {what}")
        return BenchError(f"the client {what} after its trigger {self._trigger.account('ran')}")

    def close(self) -> None:
        self._trigger.close()
        self._reset.close()
