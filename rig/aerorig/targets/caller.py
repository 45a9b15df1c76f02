"""Requests and replies as JSON lines, which the agent and the supervisor both speak."""

import base64
import itertools
import json
import re
import threading
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import from_json

from aerorig.core.errors import BenchError
from aerorig.targets import messages
from aerorig.targets.transport import Transport

Reply = TypeVar("Reply", bound=BaseModel)

REPLY_TIMEOUT_S = 300.0
"""Long enough for any key generation but a search."""
_SEARCHES = re.compile("McEliece|RSA.*(4096|8192)")
_SEARCH_S = 7200.0
"""Finding an invertible matrix, or two large primes, can take a board many minutes."""
_ENCODER = json.JSONEncoder(default=lambda data: base64.b64encode(data).decode())


@lru_cache
def _may_search(task: str) -> bool:
    return bool(_SEARCHES.search(task))


class RefusedError(BenchError):
    """The program turned a request down. Where users' input caused that, callers say so instead."""

    def __init__(self, target: str, command: str, reason: str) -> None:
        super().__init__(f"{target} refused `{command}`: {reason}")
        self.reason = reason


class Caller:
    def __init__(self, name: str, transport: Transport) -> None:
        self.name = name
        self.transport = transport
        self._ids = itertools.count(1)
        self._turn = threading.Lock()  # A live endpoint is polled from a thread of its own.

    def close(self) -> None:
        self.transport.close()

    def _call(self, kind: type[Reply], command: str, busy_s: float = 0, /, **fields: Any) -> Reply:
        request = {"v": messages.PROTOCOL_VERSION, "id": next(self._ids), "cmd": command, **fields}
        line = _ENCODER.encode(request)
        if _may_search(self._task(request)):
            busy_s += _SEARCH_S
        try:
            with self._turn:
                answer = self.transport.exchange(line.encode(), REPLY_TIMEOUT_S + busy_s)
        except BenchError as error:
            raise type(error)(f"{self.name}, during {self._task(request)}: {error}") from None
        try:
            reply = from_json(answer, cache_strings="keys")
            if (reply["v"], reply["id"]) != (request["v"], request["id"]):
                raise ValueError("another version or request")
            if "error" in reply:
                raise RefusedError(self.name, command, reply["error"]["message"])
            return kind.model_validate(reply["result"])
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise BenchError(
                f"{self.name} did not answer `{command}` in version {request['v']} of the agent's "
                f"protocol: {answer[:200]!r}"
            ) from error

    def _task(self, request: dict[str, Any]) -> str:
        """Say what was being done, for a fault's message."""
        return f"`{request['cmd']}`"
