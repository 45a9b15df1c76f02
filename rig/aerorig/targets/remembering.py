"""The rig's own agent, which isn't asked twice in a row for the same certificates and rehearsal."""

from copy import deepcopy
from typing import Any, NamedTuple, cast

from pydantic import BaseModel

from aerorig.targets.agent import Agent
from aerorig.targets.caller import Reply
from aerorig.targets.transport import Transport

_FIXED_BY_THE_SEED = frozenset({"issue", "revoke", "import", "identify", "open", "rehearse"})
"""No reply to these holds a measured cost."""
_MOST_EXCHANGES = 64


class _Exchange(NamedTuple):
    command: str
    fields: dict[str, Any]
    reply: BaseModel


class RememberingAgent(Agent):
    """After `reset` with a seed, the same commands give the same replies, so it keeps the latest.

    A run with the profile and the seed of the run before then needs nothing from the program.
    Never use it for a target, whose work is what the rig measures.
    """

    def __init__(self, name: str, transport: Transport) -> None:
        super().__init__(name, transport)
        self._known: list[_Exchange] = []
        """All that the program has done since a seeded reset, which comes first. Or nothing."""
        self._asked = 0
        """How many of those the caller has asked for since its own latest reset."""

    def _call(self, kind: type[Reply], command: str, busy_s: float = 0, /, **fields: Any) -> Reply:
        if command == "reset":
            self._asked = 0
        for known in self._known[self._asked : self._asked + 1]:
            if (known.command, known.fields) == (command, fields):
                self._asked += 1
                return cast("Reply", known.reply)

        # After a failure below, nothing is known of the program's state.
        done, asked = self._known, self._known[: self._asked]
        self._known, self._asked = [], 0
        for each in asked if len(asked) < len(done) else ():  # The program has gone further.
            super()._call(type(each.reply), each.command, **each.fields)
        reply = super()._call(kind, command, busy_s, **fields)

        begins = command == "reset" and fields["seed"] is not None
        if begins or (command in _FIXED_BY_THE_SEED and 0 < len(asked) < _MOST_EXCHANGES):
            self._known = [*asked, _Exchange(command, deepcopy(fields), reply)]
            self._asked = len(self._known)
        return reply
