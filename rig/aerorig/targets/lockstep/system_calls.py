"""The system calls in which a thread can sleep with no time limit, as /proc shows them."""

import platform
from collections.abc import Sequence
from typing import Literal, NamedTuple


class Call(NamedTuple):
    name: str
    numbers: tuple[int | None, int | None]
    """On x86-64 and on AArch64."""
    limit: Literal["none", "pointer", "milliseconds", "of the socket"] = "none"
    place: int = 0
    """Which argument is that limit, or that file."""

    def has_limit(self, arguments: Sequence[int]) -> bool:
        given = arguments[self.place]
        return (self.limit == "pointer" and given != 0) or (
            self.limit == "milliseconds" and not given & 0x8000_0000
        )


CALLS = (
    Call("read", (0, 63), "of the socket"),
    Call("readv", (19, 65), "of the socket"),
    Call("write", (1, 64), "of the socket"),
    Call("writev", (20, 66), "of the socket"),
    Call("splice", (275, 76), "of the socket"),
    Call("recvfrom", (45, 207), "of the socket"),
    Call("recvmsg", (47, 212), "of the socket"),
    Call("poll", (7, None), "milliseconds", 2),
    Call("ppoll", (271, 73), "pointer", 2),
    Call("select", (23, None), "pointer", 4),
    Call("pselect6", (270, 72), "pointer", 4),
    Call("epoll_wait", (232, None), "milliseconds", 3),
    Call("epoll_pwait", (281, 22), "milliseconds", 3),
    Call("epoll_pwait2", (441, 441), "pointer", 3),
    Call("futex", (202, 98), "pointer", 3),
    Call("nanosleep", (35, 101), "pointer", 0),
    Call("clock_nanosleep", (230, 115), "pointer", 2),
    Call("rt_sigtimedwait", (128, 137), "pointer", 2),
    Call("rt_sigsuspend", (130, 133)),
    Call("pause", (34, None)),
    Call("wait4", (61, 260)),
    Call("waitid", (247, 95)),
)
_COLUMN = {"x86_64": 0, "aarch64": 1}.get(platform.machine())
WAITS = {} if _COLUMN is None else {call.numbers[_COLUMN]: call for call in CALLS}
"""By their numbers on this PC."""
