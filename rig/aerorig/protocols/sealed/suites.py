"""The suites as the rig expects to see them from outside, and a partition's settings."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from aerorig.core.settings import Settings, unknown
from aerorig.targets.catalogue import fold

LONGEST_PLAINTEXT_BYTES = 4096
HEAP_LIMIT_BYTES = 1 << 20
STACK_LIMIT_BYTES = 256 << 10
TAG_BYTES = 16


@dataclass(frozen=True)
class Suite:
    """Sizes are from RFC 9180, FIPS 203 and FIPS 204."""

    name: str
    classical_bytes: int
    """Of the public key's classical half, and of `ct1`."""
    kem_ciphertext_bytes: int = 0
    signature_bytes: int = 0
    level: int | None = None

    @property
    def overhead_bytes(self) -> int:
        return self.classical_bytes + self.kem_ciphertext_bytes + self.signature_bytes + TAG_BYTES

    def fields(self, plaintext_bytes: int) -> dict[str, range]:
        """Give where each field lies in a sealed message."""
        sizes = {
            "ct1": self.classical_bytes,
            "ct2": self.kem_ciphertext_bytes,
            "sig_ct": self.signature_bytes,
            "ciphertext": plaintext_bytes,
            "tag": TAG_BYTES,
        }
        fields, start = {}, 0
        for name, size in sizes.items():
            if size:
                fields[name] = range(start, start := start + size)
        return fields


BASELINE = "X25519"
SUITES = {
    suite.name: suite
    for suite in (
        Suite(BASELINE, 32),
        Suite("X25519MLKEM768", 32, 1088, level=3),
        Suite("X25519MLKEM768MLDSA", 32, 1088, 3309, level=3),
        Suite("X448MLKEM1024MLDSA", 56, 1568, 4627, level=5),
    )
}


def _known_suite(given: str) -> str:
    for name in SUITES:
        if fold(name) == fold(given):
            return name
    raise ValueError(unknown("suite", given, SUITES))


SuiteName = Annotated[str, AfterValidator(_known_suite)]
Mode = Annotated[Literal["base", "auth"], BeforeValidator(lambda given: str(given).lower())]
Size = Annotated[int, Field(ge=1024, le=1 << 28)]


class PartitionSettings(Settings):
    suite: SuiteName
    mode: Mode = "auth"
    heap_bytes: Size = HEAP_LIMIT_BYTES
    stack_bytes: Size = STACK_LIMIT_BYTES
    time_limit_s: float = Field(30.0, gt=0, le=120)
    """For one call, on the target's wall clock."""
