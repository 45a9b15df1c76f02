"""Speaks the agent's protocol over any transport."""

import secrets
import socket
from functools import cached_property
from typing import Any

from aerorig.targets import messages
from aerorig.targets.board.log import telling_if_slow
from aerorig.targets.caller import Caller
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.transport import Placement, Transport
from aerorig.targets.udp import Address


class Agent(Caller):
    def __init__(self, name: str, transport: Transport) -> None:
        super().__init__(name, transport)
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

    def revoke(self, **request: Any) -> bytes:
        return self._call(messages.RevocationList, "revoke", **request).list.encode()

    def read_credentials(
        self, certificates: bytes, key: bytes | None = None, password: str | None = None
    ) -> messages.Imported:
        """Read a file of certificates, and the first one's key. See docs/reference/profiles.md."""
        return self._call(
            messages.Imported, "import", certificates=certificates, key=key, password=password
        )

    def identify(self, public_key: bytes) -> str | None:
        """Name the signature algorithm of a SubjectPublicKeyInfo."""
        return self._call(messages.Identified, "identify", public_key=public_key).algorithm

    def open(self, endpoint: str, **configuration: Any) -> None:
        self._algorithms[endpoint] = [
            name for key in ("kex", "signatures") for name in configuration.get(key) or ()
        ]
        self._call(messages.Done, "open", endpoint=endpoint, **configuration)

    def step(self, endpoint: str, now_us: int, **inputs: bytes | str | float) -> messages.Step:
        return self._call(messages.Step, "step", endpoint=endpoint, now_us=now_us, **inputs)

    def rehearse(self, client: str, server: str) -> list[list[int]]:
        """Have two open endpoints shake hands, and give the datagrams' sizes in each flight."""
        return self._call(messages.Rehearsal, "rehearse", endpoint=client, peer=server).flights

    def save(self, endpoint: str) -> dict[str, Any]:
        """Give what an endpoint keeps for its next connection. It is secret, so never log it."""
        return self._call(messages.Saved, "save", endpoint=endpoint).root

    def drop(self, endpoint: str) -> None:
        self._call(messages.Done, "close", endpoint=endpoint)
        self._algorithms.pop(endpoint, None)

    def go_live(self, endpoint: str, peer: Address) -> Address:
        """Give an open endpoint a socket that leads to `peer`, and say where that socket is."""
        bound = self._call(messages.Bound, "go_live", endpoint=endpoint, peer=str(peer))
        return Address(bound.host, bound.port)

    def hand_socket(self, endpoint: str, tcp: socket.socket) -> None:
        """Give an open TLS endpoint a copy of a socket. The agent must run on this PC."""
        name = f"aerorig-{secrets.token_hex(16)}"
        self._call(messages.Done, "await_socket", endpoint=endpoint, at=name)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as courier:
            courier.connect(f"\0{name}")
            socket.send_fds(courier, [b"."], [tcp.fileno()])

    def poll(self, endpoint: str, **order: Any) -> messages.Report:
        return self._call(messages.Report, "poll", endpoint=endpoint, **order)

    def speed(self, algorithm: str, seconds: float, **options: str) -> messages.Speed:
        return self._call(
            messages.Speed, "speed", 3 * seconds, algorithm=algorithm, seconds=seconds, **options
        )

    def known_answers(self, algorithm: str) -> messages.KnownAnswers:
        with telling_if_slow(f"Checking the known answers of {self.name}'s {algorithm}"):
            return self._call(messages.KnownAnswers, "known_answers", algorithm=algorithm)

    def gives_known_answers(self, algorithm: str) -> bool:
        """Ask once for each start of the agent."""
        if algorithm not in self._known_answers:
            answers = self.known_answers(algorithm)
            self._known_answers[algorithm] = answers.passed and bool(answers.checks)
        return self._known_answers[algorithm]

    def _task(self, request: dict[str, Any]) -> str:
        names = self._algorithms.get(request.get("endpoint", ""), [])
        algorithms = request.get("algorithm") or " and ".join(names)
        return f"`{request['cmd']}`" + (f" with {algorithms}" if algorithms else "")
