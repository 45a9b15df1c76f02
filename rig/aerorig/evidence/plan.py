"""What a run sets out to do, and with what. It is logged before the first test starts."""

import hashlib
from typing import Any, Literal

from pydantic import BaseModel, Field

InputKind = Literal["suite", "import", "profile", "bench", "requirements"]
Party = Literal["client", "server", "link", "rig"]
"""Whose behaviour a check or a test can judge."""


class Requirement(BaseModel):
    id: str
    text: str
    source: str | None = Field(default=None, description="Where the requirement comes from.")
    shipped_tests: list[str] = Field(
        default=[], description="The ids of the shipped tests that the catalogue maps to it."
    )

    @property
    def text_sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


class Case(BaseModel):
    """A test, as its suite states it."""

    id: str
    name: str
    suite: str
    purpose: str
    procedure: list[str]
    criteria: list[str]
    requirements: list[str]
    problem_reports: list[str]
    selected: bool = Field(description="False for a test that --include or --exclude left out.")


class Input(BaseModel):
    """A file that the run read, and its copy in the bundle."""

    kind: InputKind
    path: str
    sha256: str = Field(description="Of the copy.")
    redacted: bool = Field(description="Whether secrets were taken out of the copy.")


class Origin(BaseModel):
    """Where the rig's code, or an input, stands in Git. Both are null if Git doesn't track it."""

    of: str
    commit: str | None
    dirty: bool | None


class Configuration(BaseModel):
    seed: int
    for_credit: bool = Field(description="If so, keys came from the OS and not from the seed.")
    signer: str | None = Field(description="The id of the key that was to seal the bundle.")
    suites: list[str] = Field(description="The copies of the files and folders that were run.")
    working_folder: str = Field(description="Its place among the copies.")
    include: list[str]
    exclude: list[str]
    retries: int
    catalogue_columns: list[str] = Field(default=[], description="As given with --column.")
    bench: dict[str, Any] = Field(description="The bench's settings, without passwords.")
    origins: list[Origin]
    host: dict[str, str]
    rig_sha256: str = Field(description="Over the rig's Python source.")
    libraries: dict[str, str]


class AlgorithmUse(BaseModel):
    name: str
    kind: str
    post_quantum: bool
    level: int | None
    oid: str | None
    library: str
