"""A program's processes and threads, as the kernel shows them in /proc."""

import os
import re
import stat
import time
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from aerorig.targets.lockstep.fitness import hindrance
from aerorig.targets.lockstep.page import PAGE_NAME
from aerorig.targets.lockstep.system_calls import WAITS

_TICK_NS = 10**9 // os.sysconf("SC_CLK_TCK")
_HARMLESS_FILE = re.compile(
    r"(socket|pipe):|anon_inode:\[?(eventfd|eventpoll|signalfd|pidfd)|/dev/(null|zero|u?random)$"
)
"""Only the program itself, or the rig, can make one of these ready."""


class Status(NamedTuple):
    """Some fields of /proc/PID/stat."""

    state: str
    parent: int
    group: int
    childrens_cpu_ns: int
    image: tuple[str, ...]
    """Where its code and stack lie, which changes when it runs another file."""

    @classmethod
    def read(cls, folder: str) -> "Status":
        fields = _text(f"{folder}/stat").rpartition(") ")[2].split()
        ticks = int(fields[13]) + int(fields[14])
        return cls(fields[0], int(fields[1]), int(fields[2]), ticks * _TICK_NS, (*fields[23:26],))


class Look(NamedTuple):
    """What the family was like at a moment when every thread of it slept."""

    threads: set[int]
    objection: str | None


class Family:
    def __init__(self, group: int) -> None:
        """The group's leader is the rig's own, and so is left out."""
        self.cpu_ns = 0
        self._group = group
        self._strangers = {str(group)}
        self._members: set[int] = set()
        self._cpu_ns: dict[int, int] = {}
        """Each process's own, when it was last seen."""
        self._ended: set[int] = set()
        self._refusals = 0
        self._vetted: dict[int, tuple[str, ...]] = {}

    def has_run(self) -> bool:
        """Say whether any of it has run since this was last asked."""
        now_ns = {pid: cpu_ns for pid in self._members if (cpu_ns := cpu_time_ns(pid)) is not None}
        changed = any(self._cpu_ns.get(pid) != now_ns[pid] for pid in now_ns.keys() - self._ended)
        self._cpu_ns |= now_ns
        self.cpu_ns = max(self.cpu_ns, sum(self._cpu_ns.values()))
        return changed

    def look(self, waiters: Callable[[], Collection[int]]) -> Look | None:
        """Give None unless all of it is asleep. `waiters` gives the threads that told of a wait.

        The order matters. The kernel's count of CPU time lags while a thread runs, and is exact
        once it sleeps. So a thread that is seen asleep, and whose count is the same before and
        after, slept from the start of the look: through the census, and so through any waking by
        a child that the census missed. Until it is seen asleep, it may not have told of its wait.
        """
        self.has_run()
        if self._take_census():
            return None
        try:
            calls = dict(self._calls())
            if None in calls.values():
                return None
            statuses = {pid: Status.read(f"/proc/{pid}") for pid in self._members}
            objection = next(self._objections(statuses, calls, waiters()), None)
            # One that has only just ended may be about to wake its parent.
            ended = {pid for pid, status in statuses.items() if status.state == "Z"}
            seen, self._ended, self._refusals = self._ended, ended, 0
            if ended - seen or self.has_run():
                return None
        except (FileNotFoundError, ProcessLookupError):
            return None
        except PermissionError:
            self._refusals += 1  # Any process is hidden for a moment as it ends.
            return Look(set(), "is hidden from the rig in /proc") if self._refusals > 3 else None
        with_children = (self._cpu_ns[pid] + s.childrens_cpu_ns for pid, s in statuses.items())
        self.cpu_ns = max(self.cpu_ns, sum(with_children))
        return Look({thread for _, thread in calls}, objection)

    def _take_census(self) -> bool:
        """Say whether any of its processes may have come or gone."""
        present = set(filter(str.isdecimal, os.listdir("/proc")))  # noqa: PTH208
        self._strangers &= present
        members = {pid for pid in self._members if str(pid) in present}
        missed_one = False
        for pid in sorted(set(map(int, present - self._strangers)) - members):
            try:
                status = Status.read(f"/proc/{pid}")
            except PermissionError:
                self._strangers.add(str(pid))
            except OSError:
                missed_one = True  # It may have left a child that is not in the list.
            else:
                if status.group == self._group or status.parent in members:
                    members.add(pid)
                else:
                    self._strangers.add(str(pid))
        changed, self._members = members != self._members, members
        return changed or missed_one

    def _calls(self) -> Iterator[tuple[tuple[int, int], list[int] | None]]:
        """Give each thread's system call and its arguments, or None if the thread is at work."""
        for pid in self._members:
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                folder = f"/proc/{pid}/task/{thread}"
                state = Status.read(folder).state
                if state == "Z":
                    continue
                words = _text(f"{folder}/syscall").split() if state in "STt" else ["running"]
                if words[0] == "running" or (words[0] == "-1" and state == "S"):
                    yield (pid, int(thread)), None
                    return
                yield (pid, int(thread)), [int(word, 0) for word in words]

    def _objections(
        self,
        statuses: dict[int, Status],
        calls: dict[tuple[int, int], list[int] | None],
        waiters: Collection[int],
    ) -> Iterator[str]:
        for pid, status in statuses.items():
            if status.state in "Tt":
                yield "is stopped, or under a debugger"
            if status.state != "Z":
                yield from self._vet(pid, status)
                yield from _outside_files(pid)
            elif any(owner == pid for owner, _ in calls):
                yield "has ended its first thread"  # /proc then hides its files.
        for (pid, thread), call in calls.items():
            if call and thread not in waiters and (name := _unseen_wait(pid, call)):
                yield f"waits in {name} without the rig's library"

    def _vet(self, pid: int, status: Status) -> Iterator[str]:
        if self._vetted.get(pid) != status.image:
            program = Path(f"/proc/{pid}/exe").readlink()
            if reason := hindrance(program):
                yield f"runs {program.name}, which {reason}"
            if PAGE_NAME not in Path(f"/proc/{pid}/maps").read_text(errors="replace"):
                yield f"runs {program.name} without the rig's library"
            self._vetted[pid] = status.image


def _unseen_wait(pid: int, call: list[int]) -> str | None:
    """Name the call, unless it has no time limit and waits for the program or the rig."""
    number, *arguments = call
    if not (known := WAITS.get(number)):
        return f"system call {number}"
    if known.limit == "of the socket":
        file = os.readlink(f"/proc/{pid}/fd/{arguments[0] & 0xFFFF_FFFF}")  # noqa: PTH115
        return known.name if file.startswith("socket:") else None
    return known.name if known.has_limit(arguments) else None


def _outside_files(pid: int) -> Iterator[str]:
    """A timer, a device or a named pipe can wake it in real time."""
    for entry in os.scandir(f"/proc/{pid}/fd"):
        file = os.readlink(entry)  # noqa: PTH115
        if file.startswith("anon_inode:") and not _HARMLESS_FILE.match(file):
            yield f"uses a {file.partition(':')[2].strip('[]')}"
        elif not _HARMLESS_FILE.match(file):
            mode = entry.stat().st_mode
            if stat.S_ISCHR(mode) or stat.S_ISFIFO(mode):
                yield f"has {'a device' if stat.S_ISCHR(mode) else 'a named pipe'} open"


def cpu_time_ns(pid: int) -> int | None:
    """Give what all of a process's threads have used, or None if it has gone."""
    process_cpu_clock = (~pid << 3) | 2  # What clock_getcpuclockid gives on Linux.
    try:
        return time.clock_gettime_ns(process_cpu_clock)
    except OSError:
        return None


def _text(path: str) -> str:
    """For the short files of /proc, at a quarter of the cost of `Path.read_text`."""
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, 4096).decode(errors="replace")
    finally:
        os.close(file)
