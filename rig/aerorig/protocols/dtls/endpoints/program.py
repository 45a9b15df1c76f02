"""One of a user's commands during a run: its placeholders, its process, and what it prints."""

import codecs
import random
import re
import signal
import socket
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress

from aerorig.bench.own_stack import StackSettings
from aerorig.core.errors import BenchError, StartError
from aerorig.core.ids import Side, other
from aerorig.core.redaction import without_keys
from aerorig.events import MOST_PRINTED_BYTES, ProgramPrinted
from aerorig.events.records import SessionRecord
from aerorig.protocols.dtls.plan import Plan
from aerorig.targets.hidden_crashes import HiddenCrashes, is_wrapper
from aerorig.targets.host import Host, Process
from aerorig.targets.launchers import launched
from aerorig.targets.local_host import LocalHost, LocalProcess
from aerorig.targets.udp import Address

_SERVER_PORTS = range(20_000, 32_768)
"""Below Linux's ephemeral ports, so that no other socket is given one meanwhile."""
_TAIL_BYTES = 600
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
    ports = list(set(_SERVER_PORTS) - host.udp_ports())
    return Address(host.address, random.SystemRandom().choice(ports))


def reserve_address(host: Host, until: ExitStack) -> Address:
    """Give a free one that no other test on this PC picks, even before the server has bound it."""
    claim = until.enter_context(socket.socket(socket.AF_UNIX))
    while True:
        address = free_address(host)
        with suppress(OSError):
            claim.bind(f"\0aerorig-port-{address.port}")
            return address


class Placeholders:
    """What a side's commands are given: files on their host, and names."""

    def __init__(self, side: Side, stack: StackSettings, host: Host, plan: Plan) -> None:
        self.keylog = stack.keylog
        self._host = host
        self._files = {name: text for name, text in plan.files(side).items() if stack.takes(name)}
        self._values = {"name": plan.profile.host_name(other(side))}
        self._wants_keylog = stack.takes("keylog")

    def prepare(self, until: ExitStack) -> None:
        """Put the files in place, which on a board takes too long to do once the link is up."""
        files = {f"{name}.pem": text for name, text in self._files.items()}
        folder = until.enter_context(self._host.scratch_folder(files))
        self._values |= {name: f"{folder}/{name}.pem" for name in self._files}
        if self._wants_keylog:
            self.keylog = self.keylog or f"{folder}/keys.log"

    def fill(self, command: Sequence[str], address: Address) -> list[str]:
        """`address` is where a server is to listen, or a client is to send."""
        place = {"host": address.host, "port": address.port, "address": address}
        return [word.format(**self._values, **place, keylog=self.keylog) for word in command]


class Program:
    def __init__(self, side: Side, key: str, host: Host, record: SessionRecord) -> None:
        """`key` is the bench file's for this command."""
        self.local: LocalProcess | None = None
        """Its process, if that is on this PC."""
        self._side, self._key = side, key
        self._host = host
        self._record = record
        self._name = key
        self._running = ExitStack()
        self._process: Process | None = None
        self._hidden: HiddenCrashes | None = None
        self._printed_bytes = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._tail = b""

    def start(
        self,
        words: Sequence[str],
        environment: Mapping[str, str] | None = None,
        *,
        watch_wrapper: bool = False,
    ) -> None:
        self._name, self._tail, keep = launched(words)[0], b"", self._running.enter_context
        try:
            if isinstance(self._host, LocalHost):
                self._hidden = keep(closing(HiddenCrashes()))
                preload = watch_wrapper and is_wrapper(self._host.find(self._name))
                environment = self._hidden.environment(environment or {}, preload=preload)
                self._process = self.local = keep(self._host.run(words, environment))
            else:
                self._process = keep(self._host.run(words))
        except BenchError as error:
            raise BenchError(f"the {self._side}'s {self._key}: {error}") from None

    @property
    def status(self) -> int | None:
        """A crash of a process that it started stands for its own."""
        status = self._process.status if self._process else None
        return -hidden if self._hidden and (hidden := self._hidden.signal) else status

    def write(self, data: bytes) -> None:
        if self._process:
            self._process.write(data)

    def read(self) -> bytes:
        output = self._process.read() if self._process else b""
        if output and self._printed_bytes < MOST_PRINTED_BYTES:
            text = without_keys(self._decoder.decode(output))
            self._record.add(ProgramPrinted(side=self._side, text=text))
            self._printed_bytes += len(text.encode())
        self._tail = (self._tail + output)[-_LAST_WORDS_BYTES:]
        return output

    def has_printed(self, text: str) -> bool:
        return text.encode() in self._tail

    @property
    def crashed(self) -> bool:
        if (status := self.status) is None:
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
        return f"{self._name} {what}{output}"

    def complaint(self, what: str) -> str:
        return f"the {self._side}'s {self._key} {self.account(what)}"

    def fault(self, what: str) -> StartError:
        return StartError(self.complaint(what))

    def kill(self) -> None:
        """On this PC it gets no chance to tidy up, as in a power cut."""
        if self.local:
            self.local.kill()

    def close(self) -> None:
        """It can be started again."""
        self._process = self.local = self._hidden = None
        self._running.close()
