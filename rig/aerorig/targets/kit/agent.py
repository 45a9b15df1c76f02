"""Gives a kit target the agent's commands for a stepped endpoint."""

import hashlib
import secrets
import threading
from dataclasses import dataclass
from typing import Any

from aerorig.core.errors import LackingError
from aerorig.targets.caller import RefusedError
from aerorig.targets.catalogue import Catalogue
from aerorig.targets.kit import orders
from aerorig.targets.kit.declaration import REQUEST_BYTES, Declaration
from aerorig.targets.kit.device import Device
from aerorig.targets.kit.frames import Kind
from aerorig.targets.kit.lines import FirmwareError
from aerorig.targets.kit.steps import Action, read_step, step_request
from aerorig.targets.messages import Step

_SEED_BYTES = 32
_MOST_OVERDUE_STEPS = 100
_TASKS = {
    Action.NONE: "running its timer",
    Action.START: "making its hello",
    Action.DATAGRAM: "taking a datagram",
    Action.SEND: "sending a message",
    Action.UPDATE_OWN_KEYS: "updating its keys",
    Action.UPDATE_BOTH_KEYS: "updating its keys",
    Action.SHUT_DOWN: "closing its session",
}


@dataclass
class _Session:
    name: str
    awaits_start: bool
    overdue_steps: int = 0


class KitAgent:
    """It has one endpoint at a time, and opening another closes that."""

    def __init__(self, device: Device, catalogue: Catalogue) -> None:
        self.name = device.name
        self._device, self._catalogue = device, catalogue
        self._session: _Session | None = None
        self._seed: int | None = None
        self._opened = 0
        self._turn = threading.RLock()  # On the wall clock it is stepped from a thread.
        device.connect(catalogue)

    @property
    def declared(self) -> Declaration:
        return self._device.declared

    def describe(self) -> dict[str, Any]:
        """A target that has failed is first recovered."""
        with self._turn:
            self._connect()
        return self._device.described

    def holds(self, endpoint: str) -> bool:
        session = self._session
        return self._device.is_connected and session is not None and session.name == endpoint

    def reset(self, seed: int | None) -> None:
        self._seed, self._opened = seed, 0

    def open(self, endpoint: str, **fields: Any) -> None:
        """Take the fields of the agent's `open`. A target that has failed is first recovered."""
        declared, options = self.declared, self._device.reach.kit.options
        try:
            settings = orders.settings(fields, declared, self._catalogue, self._draw(), options)
        except LackingError as lack:
            raise LackingError(f"{self.name} can't be set up: {lack}") from None
        items = list(orders.items(fields, declared))
        self._require_room("settings", len(settings) - REQUEST_BYTES)
        for item, data in items:
            self._require_room(item.in_words, len(data))
        with self._turn:
            self._connect()
            if self._session:
                self.drop(self._session.name)
            self._session = _Session(endpoint, awaits_start=fields["role"] == "client")
            self._order("configure", "taking its settings", Kind.CONFIGURE, settings)
            for item, data in items:
                task = f"loading its {item.in_words}"
                self._order(f"load(AERORIG_{item.name})", task, Kind.LOAD, item.to_bytes(4) + data)
            self._order("open", "opening its session", Kind.OPEN)

    def step(
        self,
        endpoint: str,
        now_us: int,
        *,
        datagram: bytes | None = None,
        send: bytes | None = None,
        update_keys: str | None = None,
        shut_down: bool = False,
        timer_s: float | None = None,
        source: int = 0,
    ) -> Step:
        """Take one input at most. A client's first step with none sends its hello."""
        with self._turn:
            session = self._session
            assert session
            assert session.name == endpoint
            action, data = Action.SHUT_DOWN if shut_down else Action.NONE, b""
            if datagram is not None:
                action, data = Action.DATAGRAM, datagram
            elif send is not None:
                action, data = Action.SEND, send
            elif update_keys:
                action = Action[f"UPDATE_{update_keys.upper()}_KEYS"]
            elif session.awaits_start and not shut_down:
                action, session.awaits_start = Action.START, False
            self._require_room("datagram" if send is None else "message", len(data))
            if timer_s:
                self._order("retime", "taking a new timer", Kind.RETIME, orders.timers(timer_s))
            request = step_request(now_us, action, data, source)
            answer = self._device.request(_TASKS[action], Kind.STEP, request)
            with self._device.at(_TASKS[action]):
                step = read_step(answer, self.declared, self._catalogue)
                step.clock_us = now_us
                overdue = step.deadline_us is not None and step.deadline_us <= now_us
                session.overdue_steps = session.overdue_steps + 1 if overdue else 0
                if session.overdue_steps > _MOST_OVERDUE_STEPS:
                    raise FirmwareError("its timer stays due, however often it is run")
            return step

    def ping(self) -> None:
        """Find out whether it has failed since its last step."""
        with self._turn:
            self._device.request("waiting for its next input", Kind.PING)

    def save(self, endpoint: str) -> dict[str, Any]:
        """Give what the endpoint keeps for its next connection. It is secret, so never log it."""
        with self._turn:
            if not self.holds(endpoint):
                return {}
            kept = self._order("save", "saving its session", Kind.SAVE)
        return {orders.SAVED_KEY: b"".join(kept)}

    def drop(self, endpoint: str) -> None:
        with self._turn:
            if self.holds(endpoint):
                self._session = None
                self._order("close", "freeing its last session", Kind.CLOSE)

    def close(self) -> None:
        with self._turn:
            self._session = None
            self._device.disconnect()

    def _connect(self) -> None:
        if not self._device.is_connected:
            self._session = None
            self._device.connect(self._catalogue)

    def _order(self, callback: str, task: str, kind: Kind, payload: bytes = b"") -> list[bytes]:
        answer = self._device.request(task, kind, payload)
        if answer.refusal:
            raise RefusedError(self.name, callback, answer.refusal)
        return answer.of(Kind.SESSION)

    def _draw(self) -> bytes:
        self._opened += 1
        if self._seed is None:
            return secrets.token_bytes(_SEED_BYTES)
        return hashlib.sha256(f"kit {self._seed} {self._opened}".encode()).digest()

    def _require_room(self, what: str, size_bytes: int) -> None:
        if size_bytes > self.declared.room_bytes:
            raise LackingError(
                f"{self.name}'s {what} needs a `buffer` of {size_bytes + REQUEST_BYTES:,} bytes, "
                f"and its port has {self.declared.buffer_bytes:,}"
            )
