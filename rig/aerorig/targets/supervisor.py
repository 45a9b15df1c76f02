"""Speaks to the program that runs a target's crypto partition and its applications."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from aerorig.targets.caller import Caller
from aerorig.targets.messages import Done
from aerorig.targets.transport import Placement, Transport

Role = Literal["sender", "receiver"]
Signal = Literal["SEGV", "ABRT", "TERM", "KILL", "STOP"]
Ending = Literal[
    "closed", "stopped", "fault", "killed", "out of memory", "out of stack", "out of time"
]

COMPANIONS = ("partition", "sender", "receiver")
"""The programs that it starts."""


class SupervisorHello(BaseModel):
    version: str
    arch: str


class PartitionState(BaseModel):
    pid: int
    image_bytes: int | None
    libraries: str | None
    ending: Ending | None
    held_bytes: int | None
    left_bytes: int | None


class ApplicationState(BaseModel):
    role: Role
    pid: int
    running: bool
    sha256: str


class SupervisorStatus(BaseModel):
    applications: list[ApplicationState]
    partition: PartitionState | None


class ApplicationReport(BaseModel):
    """An application's answer to an order. Bytes are in hexadecimal."""

    error: str | None = None
    key: str = ""
    datagrams: list[str] = []
    opened: list[str | None] = []


class Obeyed(BaseModel):
    report: ApplicationReport
    cpu_ns: list[int]


class Injected(BaseModel):
    reply: str


class Exercised(BaseModel):
    completed: bool
    public_key_bytes: int
    sealed_bytes: int
    seal_ns: list[int]
    open_ns: list[int]


class Supervisor(Caller):
    def __init__(
        self, name: str, transport: Transport, files: Mapping[str, Path], launcher: Sequence[str]
    ) -> None:
        """`files` are the PC's copies of the companions, and `launcher` goes before each."""
        super().__init__(name, transport)
        self.files = files
        self.boots = 0
        self._launcher = list(launcher)

    @cached_property
    def hello(self) -> SupervisorHello:
        return self._call(SupervisorHello, "hello")

    @cached_property
    def placement(self) -> Placement:
        return self.transport.placement(self.hello.arch)

    @cached_property
    def sha256(self) -> dict[str, str]:
        files = self.files.items()
        return {role: hashlib.sha256(file.read_bytes()).hexdigest() for role, file in files}

    def describe(self) -> dict[str, Any]:
        """Say what this target is and which programs it runs, for the record."""
        return {
            "runs_on": self.placement.runs_on,
            "program": self.transport.program,
            "sha256": self.transport.program_sha256,
            "companions": {self.files[role].name: each for role, each in self.sha256.items()},
            "agent": self.hello.version,
            "arch": self.hello.arch,
            **self.placement.facts,
        }

    def boot(self, applications: Sequence[Role]) -> None:
        """End whatever runs, and start these. They are then known by their place in the list."""
        self.boots += 1
        self._call(Done, "boot", launcher=self._launcher, applications=applications)

    def load(self, seed: int | None, **settings: Any) -> PartitionState:
        digits = None if seed is None else f"{seed:064x}"
        return self._call(PartitionState, "load", seed=digits, **settings)

    def unload(self) -> PartitionState:
        return self._call(PartitionState, "unload")

    def status(self) -> SupervisorStatus:
        return self._call(SupervisorStatus, "status")

    def order(self, application: int, do: str, **fields: Any) -> Obeyed:
        return self._call(Obeyed, "order", application=application, order={"do": do, **fields})

    def inject(self, application: int, message: bytes) -> bytes:
        """Put any bytes on an application's port, and give the reply."""
        injected = self._call(Injected, "inject", application=application, message=message.hex())
        return bytes.fromhex(injected.reply)

    def signal(self, signal: Signal, application: int | None = None) -> None:
        """Signal an application, or else the partition."""
        self._call(Done, "signal", application=application, signal=signal)

    def exercise(self, plaintext_bytes: int, rounds: int) -> Exercised:
        busy_s = rounds  # A second a round is far more than an emulator needs.
        return self._call(
            Exercised, "exercise", busy_s, plaintext_bytes=plaintext_bytes, rounds=rounds
        )
