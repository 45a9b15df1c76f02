"""A board on a pseudo-terminal: a program for its firmware, behind a cable that may be bad."""

import contextlib
import os
import random
import select
import subprocess
import threading
import tty
from collections import Counter
from types import SimpleNamespace

BOOT_NOISE = b"\0\xff\xfe~\x8c\x1b[2Jboot loader 1.0\r\n"


class Noise:
    """Harms this share of the bytes, each way."""

    HARMS = ("lost", "flipped", "doubled", "printed into")

    def __init__(self, share):
        self.share, self.done = share, Counter()
        self._draw = random.Random(3)

    def __call__(self, data):
        return b"".join(self._harmed(bytes([each])) for each in data)

    def _harmed(self, byte):
        if self._draw.random() >= self.share:
            return byte
        self.done[harm := self.HARMS[self.done.total() % len(self.HARMS)]] += 1
        flipped = bytes([byte[0] ^ 1 << self._draw.randrange(8)])
        return dict(zip(self.HARMS, (b"", flipped, 2 * byte, b"tick\r\n" + byte), strict=True))[
            harm
        ]


class Board:
    """Making the file `reset` in its folder restarts it. A firmware that has ended stays silent."""

    def __init__(self, folder, command, cable=bytes):
        self.machine = SimpleNamespace(folder=folder)
        self.cable, self.boots = cable, 0
        self._command, self._reset = command, folder / "reset"
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.device = os.ttyname(self._far)
        self._off = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._off.set()
        self._thread.join()
        os.close(self._near)
        os.close(self._far)

    def _run(self):
        pipe = subprocess.PIPE
        while not self._off.is_set():
            self.boots += 1
            self._write(self._near, BOOT_NOISE)
            with subprocess.Popen(
                self._command, cwd=self.machine.folder, stdin=pipe, stdout=pipe, bufsize=0
            ) as firmware:
                self._reset.unlink(missing_ok=True)
                os.set_blocking(firmware.stdin.fileno(), False)
                self._relay(
                    {self._near: firmware.stdin.fileno(), firmware.stdout.fileno(): self._near}
                )
                firmware.kill()

    def _relay(self, ways):
        while not (self._off.is_set() or self._reset.exists()):
            for source in select.select(list(ways), [], [], 0.02)[0]:
                with contextlib.suppress(BlockingIOError):
                    if data := os.read(source, 1 << 16):
                        self._write(ways[source], self.cable(data))
                    else:
                        del ways[source]

    def _write(self, end, data):
        """What nobody reads is lost, as in a UART."""
        with contextlib.suppress(BlockingIOError, BrokenPipeError):
            os.write(end, data)
