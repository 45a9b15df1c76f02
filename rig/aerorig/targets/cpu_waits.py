"""How long a process has waited for a free CPU, by the kernel's own account."""

from contextlib import suppress
from pathlib import Path


class CpuWaits:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._seen_ns: dict[str, int] = {}
        self.take_s()

    def take_s(self) -> float:
        """Give what its threads, and its children's, have waited since this was last asked."""
        waited_ns, pids = 0, [str(self._pid)]
        while pids:
            for thread in Path("/proc", pids.pop(), "task").glob("*"):
                with suppress(OSError):  # It has just ended.
                    so_far_ns = int((thread / "schedstat").read_bytes().split()[1])
                    waited_ns += so_far_ns - self._seen_ns.get(thread.name, 0)
                    self._seen_ns[thread.name] = so_far_ns
                    pids += (thread / "children").read_text().split()
        return waited_ns / 1e9
