"""A user's `command` during one run: its files, its process, and what it prints."""

import codecs
import random
import re
import signal
from contextlib import ExitStack

from aerorig.bench.own_stack import StackSettings
from aerorig.core.errors import BenchError, StartError
from aerorig.core.ids import Side, other
from aerorig.core.redaction import without_keys
from aerorig.core.scheduler import Procedure, Scheduler, Wait
from aerorig.events import MOST_PRINTED_BYTES, ProgramPrinted
from aerorig.events.records import SessionRecord
from aerorig.protocols.dtls.plan import Plan
from aerorig.targets.host import Host, Process
from aerorig.targets.udp import Address

_SERVER_PORTS = range(20_000, 32_768)
"""Below Linux's ephemeral ports, so that no other socket is given one meanwhile."""
_TAIL_BYTES = 600
_BIND_POLL_S = 0.02
_SHELLS_SIGNALS = range(128 + 1, 128 + 32)
"""The exit codes with which a wrapper script reports that a signal killed its program."""
_LAST_WORDS = re.compile(
    rb"^Traceback \(most recent call last\)|^Exception in thread|^panic: |^fatal error: "
    rb"|panicked at|Sanitizer",
    re.MULTILINE,
)
"""What Python, Java, Go, Rust and the sanitizers print as they die, with an ordinary exit code."""
_LAST_WORDS_BYTES = 1 << 14


def free_address(host: Host) -> Address:
    return Address(host.address, random.choice(list(set(_SERVER_PORTS) - host.udp_ports())))


class Program:
    def __init__(
        self, side: Side, stack: StackSettings, host: Host, plan: Plan, record: SessionRecord
    ) -> None:
        assert stack.command
        self._side = side
        self._command = stack.command
        self._host = host
        self._record = record
        self._parts = ExitStack()
        self._process: Process | None = None
        self._printed_bytes = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._tail = b""
        self._files = {name: text for name, text in plan.files(side).items() if stack.takes(name)}
        self._peer_name = plan.profile.host_name(other(side))
        self._wants_keylog = stack.takes("keylog")
        self.keylog = stack.keylog

    def prepare(self) -> None:
        """Put its files in place, which on a board takes too long to do once the link is up."""
        files = {f"{name}.pem": text for name, text in self._files.items()}
        self._folder = self._parts.enter_context(self._host.scratch_folder(files))

    def start(self, address: Address) -> None:
        """`address` is where a server is to listen, or a client is to send."""
        folder = self._folder
        if self._wants_keylog:
            self.keylog = self.keylog or f"{folder}/keys.log"
        values = {name: f"{folder}/{name}.pem" for name in self._files}
        values |= {"host": address.host, "port": str(address.port), "address": str(address)}
        values["name"] = self._peer_name
        words = [word.format(**values, keylog=self.keylog) for word in self._command]
        try:
            self._process = self._parts.enter_context(self._host.run(words))
        except BenchError as error:
            raise BenchError(f"the {self._side}: {error}") from None

    def start_server(
        self, address: Address, patience_s: float, scheduler: Scheduler
    ) -> Procedure[None]:
        """Start it, and wait until it has bound its port or has crashed."""
        if address.port in self._host.udp_ports():
            raise BenchError(f"the server can't be started: UDP port {address.port} is in use")
        self.start(address)
        give_up_s = scheduler.now_s + patience_s
        while address.port not in self._host.udp_ports():
            self.read()
            if self.crashed:
                return
            if self.status is not None:
                raise self.fault(self.ending)
            if scheduler.now_s > give_up_s:
                raise self.fault(f"did not open UDP port {address.port} in {patience_s:g} s")
            yield Wait(lambda: False, scheduler.now_s + _BIND_POLL_S)

    @property
    def status(self) -> int | None:
        return self._process.status if self._process else None

    def write(self, data: bytes) -> None:
        assert self._process
        self._process.write(data)

    def read(self) -> bytes:
        output = self._process.read() if self._process else b""
        if output and self._printed_bytes < MOST_PRINTED_BYTES:
            text = without_keys(self._decoder.decode(output))
            self._record.add(ProgramPrinted(side=self._side, text=text))
            self._printed_bytes += len(text.encode())
        self._tail = (self._tail + output)[-_LAST_WORDS_BYTES:]
        return output

    @property
    def crashed(self) -> bool:
        if not (status := self.status):
            return False
        self.read()
        return status < 0 or status in _SHELLS_SIGNALS or bool(_LAST_WORDS.search(self._tail))

    @property
    def ending(self) -> str:
        status = self.status or 0
        if status >= 0:
            return f"ended with exit code {status}"
        return f"ended with signal {-status} ({signal.strsignal(-status)})"

    def account(self, what: str) -> str:
        """Say what it did, with the end of its output."""
        self.read()
        tail = without_keys(self._tail[-_TAIL_BYTES:].decode(errors="replace").strip())
        output = f"; its output ends:\n{tail}" if tail else ", and printed nothing"
        return f"{self._command[0]} {what}{output}"

    def fault(self, what: str) -> StartError:
        return StartError(f"the {self._side}'s command {self.account(what)}")

    def close(self) -> None:
        self._parts.close()
