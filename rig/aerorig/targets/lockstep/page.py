"""The memory that the rig shares with the preloaded library. rig/preload/page.h lays it out."""

import ctypes
import mmap
import os
import signal
import sysconfig
from ctypes import c_char, c_int64
from pathlib import Path

LIBRARY = Path(sysconfig.get_path("data")) / "lib" / "aerorig" / "libaerorig_clock.so"
PAGE_NAME = "aerorig-clock"
NEVER = 2**63 - 1

_MOST_WAITERS = 512
_BELL = signal.SIGRTMAX - 3
_OBJECTION_WRITTEN = 2


class Waiter(ctypes.Structure):
    _fields_ = (("thread", c_int64), ("process", c_int64), ("deadline_ns", c_int64))

    def ring(self) -> None:
        """Have the thread look at the clock again."""
        _C_LIBRARY.tgkill(self.process, self.thread, _BELL)

    def free(self) -> None:
        self.deadline_ns, self.thread = NEVER, 0


class Page(ctypes.Structure):
    _fields_ = (
        ("now_ns", c_int64),
        ("latest_reading_ns", c_int64),
        ("monotonic_origin_ns", c_int64),
        ("calendar_origin_ns", c_int64),
        ("real_origin_ns", c_int64),
        ("rig_ports", c_int64 * 2),
        ("_places_used", c_int64),
        ("_objection_state", c_int64),
        ("_objection", c_char * 128),
        ("_waiters", Waiter * _MOST_WAITERS),
    )

    @property
    def objection(self) -> str | None:
        written = self._objection_state == _OBJECTION_WRITTEN
        return self._objection.decode(errors="replace") if written else None

    @property
    def waiters(self) -> list[Waiter]:
        return [each for each in self._waiters[: self._places_used] if each.thread]


def preloading(library_path: str) -> dict[str, str]:
    def joined(name: str, ours: str) -> str:
        return ":".join(filter(None, (ours, os.environ.get(name))))

    return {
        "LD_PRELOAD": joined("LD_PRELOAD", library_path),
        # Or AddressSanitizer refuses to run behind another library.
        "ASAN_OPTIONS": joined("ASAN_OPTIONS", "verify_asan_link_order=0"),
    }


class SharedPage:
    """Programs reach both files through /proc, since LD_PRELOAD can't hold a path with a space."""

    def __init__(self) -> None:
        self._library = os.open(LIBRARY, os.O_RDONLY)
        self._memory = os.memfd_create(PAGE_NAME)
        os.ftruncate(self._memory, ctypes.sizeof(Page))
        self.page = Page.from_buffer(mmap.mmap(self._memory, 0))
        for each in self.page._waiters:
            each.free()
        self.library_path = f"/proc/{os.getpid()}/fd/{self._library}"

    @property
    def environment(self) -> dict[str, str]:
        clock = {"AERORIG_CLOCK": f"/proc/{os.getpid()}/fd/{self._memory}"}
        return clock | preloading(self.library_path)

    def close(self) -> None:
        os.close(self._library)
        os.close(self._memory)


_C_LIBRARY = ctypes.CDLL(None)
