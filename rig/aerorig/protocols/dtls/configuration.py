"""Everything that fixes a handshake. Commands, keywords, campaigns and the API all make this."""

from dataclasses import dataclass

from aerorig.analysis.picks import Pick
from aerorig.bench.link_settings import Link
from aerorig.core.errors import UsageError
from aerorig.core.seeds import derive_seed
from aerorig.network.datalink import LONGEST_WAIT_S
from aerorig.protocols.dtls.faults.kinds import Fault
from aerorig.protocols.dtls.profile import Profile

DEFAULT_TIMEOUT_S = LONGEST_WAIT_S
MOST_RUNS = 10_000_000
"""Of one command: weeks of work for a large cluster."""
_LONGEST_TIMEOUT_S = 7 * 86_400
_MOST_DIGITS = 9


@dataclass(frozen=True)
class Configuration:
    link: Link
    profile: Profile
    seed: int
    drop: frozenset[int] = frozenset()
    """Handshake datagrams to lose, counted from 1 in the order sent by either side."""
    timeout_s: float = DEFAULT_TIMEOUT_S
    cpu_on_clock: bool = False
    seeded_keys: bool = True
    """If not, the agents draw their keys from the OS."""
    faults: tuple[Fault, ...] = ()

    def key_seed(self, purpose: str) -> int | None:
        return derive_seed(self.seed, purpose) if self.seeded_keys else None

    def __post_init__(self) -> None:
        for each in self.faults:
            if not isinstance(each.pick, Pick):
                raise UsageError(f'{each!r} is no fault; make one as in Lose(pick("Certificate"))')
        if not 0 < self.timeout_s <= _LONGEST_TIMEOUT_S:
            raise UsageError(
                f"the timeout should be above 0 and at most {_LONGEST_TIMEOUT_S} s, "
                f"not {self.timeout_s:g}"
            )


def datagram_numbers(text: str) -> frozenset[int]:
    words = text.replace(",", " ").split()
    for word in words:
        if not word.isdecimal() or len(word) > _MOST_DIGITS or int(word) < 1:
            raise UsageError(f"can't drop datagram {word!r}: give numbers from 1, such as 2,5")
    return frozenset(map(int, words))
