"""Speaks the agent's protocol over any transport."""

import base64
import itertools
import json
import threading
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel

from aerorig.errors import BenchError
from aerorig.targets import messages
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.transport import Placement, Transport
from aerorig.targets.udp import Address

Reply = TypeVar("Reply", bound=BaseModel)

REPLY_TIMEOUT_S = 300.0
"""Long enough for the slowest key generation."""
_ENCODER = json.JSONEncoder(default=lambda data: base64.b64encode(data).decode())


class RefusedError(BenchError):
    """The agent turned a request down. Where users' input caused that, callers say so instead."""

    def __init__(self, target: str, command: str, reason: str) -> None:
        super().__init__(f"{target} refused `{command}`: {reason}")
        self.reason = reason


class Agent:
    def __init__(self, name: str, transport: Transport) -> None:
        self.name = name
        self.transport = transport
        self._ids = itertools.count(1)
        self._turn = threading.Lock()  # A live endpoint is polled from a thread of its own.
        self._algorithms: dict[str, list[str]] = {}
        """Those that each open endpoint uses, to be named if the agent dies."""
        self._known_answers: dict[str, bool] = {}

    @cached_property
    def hello(self) -> messages.Hello:
        return self._call(messages.Hello, "hello")

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self._call(messages.AlgorithmList, "algorithms"))

    @cached_property
    def placement(self) -> Placement:
        return self.transport.placement(self.hello.arch)

    def describe(self) -> dict[str, Any]:
        """Say what this target is and which program it runs, for the record."""
        return {
            "runs_on": self.placement.runs_on,
            "program": self.transport.program,
            "sha256": self.transport.program_sha256,
            **self.hello.model_dump(),
            **self.placement.facts,
            "timing_note": self.placement.timing_note,
        }

    def reset(self, seed: int | None) -> None:
        self._call(messages.Done, "reset", seed=None if seed is None else f"{seed:064x}")

    def issue(self, **request: Any) -> messages.Issued:
        return self._call(messages.Issued, "issue", **request)

    def read_credentials(self, certificates: bytes, key: bytes | None = None) -> messages.Imported:
        """Read a file of certificates, and the first one's key, each in PEM or DER."""
        return self._call(messages.Imported, "import", certificates=certificates, key=key)

    def identify(self, public_key: bytes) -> str | None:
        """Name the signature algorithm of a SubjectPublicKeyInfo."""
        return self._call(messages.Identified, "identify", public_key=public_key).algorithm

    def open(self, endpoint: str, **configuration: Any) -> None:
        self._algorithms[endpoint] = [
            name for key in ("kex", "signatures") for name in configuration.get(key) or ()
        ]
        self._call(messages.Done, "open", endpoint=endpoint, **configuration)

    def step(self, endpoint: str, now_us: int, **inputs: bytes) -> messages.Step:
        return self._call(messages.Step, "step", endpoint=endpoint, now_us=now_us, **inputs)

    def save(self, endpoint: str) -> dict[str, Any]:
        """Give what an endpoint keeps for its next connection. It is secret, so never log it."""
        return self._call(messages.Saved, "save", endpoint=endpoint).root

    def drop(self, endpoint: str) -> None:
        self._call(messages.Done, "close", endpoint=endpoint)

    def go_live(self, endpoint: str, peer: Address) -> Address:
        """Give an open endpoint a socket that leads to `peer`, and say where that socket is."""
        bound = self._call(messages.Bound, "go_live", endpoint=endpoint, peer=str(peer))
        return Address(bound.host, bound.port)

    def poll(self, endpoint: str, **order: Any) -> messages.Report:
        return self._call(messages.Report, "poll", endpoint=endpoint, **order)

    def speed(self, algorithm: str, seconds: float) -> messages.Speed:
        return self._call(
            messages.Speed, "speed", 3 * seconds, algorithm=algorithm, seconds=seconds
        )

    def known_answers(self, algorithm: str) -> messages.KnownAnswers:
        return self._call(messages.KnownAnswers, "known_answers", algorithm=algorithm)

    def gives_known_answers(self, algorithm: str) -> bool:
        """Ask once for each start of the agent."""
        if algorithm not in self._known_answers:
            answers = self.known_answers(algorithm)
            self._known_answers[algorithm] = answers.passed and bool(answers.checks)
        return self._known_answers[algorithm]

    def close(self) -> None:
        self.transport.close()

    def _call(self, kind: type[Reply], command: str, busy_s: float = 0, /, **fields: Any) -> Reply:
        request = {"v": messages.PROTOCOL_VERSION, "id": next(self._ids), "cmd": command, **fields}
        line = _ENCODER.encode(request)
        try:
            with self._turn:
                answer = self.transport.exchange(line.encode(), REPLY_TIMEOUT_S + busy_s)
        except BenchError as error:
            raise type(error)(f"{self.name}, during {self._task(request)}: {error}") from None
        try:
            reply = json.loads(answer)
            if (reply["v"], reply["id"]) != (request["v"], request["id"]):
                raise ValueError("another version or request")
            if "error" in reply:
                raise RefusedError(self.name, command, reply["error"]["message"])
            return kind.model_validate(reply["result"])
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(
                f"{self.name} did not answer `{command}` in version {request['v']} of the agent's "
                f"protocol: {answer[:200]!r}"
            ) from error

    def _task(self, request: dict[str, Any]) -> str:
        names = self._algorithms.get(request.get("endpoint", ""), [])
        algorithms = request.get("algorithm") or " and ".join(names)
        return f"`{request['cmd']}`" + (f" with {algorithms}" if algorithms else "")
