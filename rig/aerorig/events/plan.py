"""What a run sets out to do, and with what. It is logged before the first test starts."""

import hashlib
from typing import Any, Literal

from pydantic import Field

from aerorig.core.models import Model

SHIPPED_INPUTS = "inputs/shipped/"
"""Where a bundle keeps its copies of the files that come with Aerorig."""

InputKind = Literal["suite", "import", "profile", "bench", "requirements", "policy"]
Party = Literal["client", "server", "link", "rig"]
"""Whose behaviour a check or a test can judge."""


class Requirement(Model):
    id: str
    text: str
    source: str | None = Field(default=None, description="Where the requirement comes from.")
    shipped_tests: list[str] = Field(
        default=[], description="The ids of the shipped tests that the catalogue maps to it."
    )

    @property
    def text_sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


class Case(Model):
    """A test, as its suite states it."""

    id: str
    variant_of: str | None = Field(default=None, description="The id before `on:` tags split it.")
    name: str
    suite: str
    parents: list[str] = Field(
        default=[], description="The suites around its own, outermost first."
    )
    shipped: bool = Field(default=False, description="Whether it comes with Aerorig.")
    about: list[str] = Field(default=[], description="What its tags say that it is about.")
    purpose: str
    procedure: list[str]
    criteria: list[str]
    requirements: list[str]
    problem_reports: list[str]
    selected: bool = Field(description="False for a test that --include or --exclude left out.")

    def answers_to(self, name: str) -> bool:
        """Say whether this is its id, or the id that it shares with its variants."""
        return name.casefold() in (self.id.casefold(), (self.variant_of or self.id).casefold())


class Input(Model):
    """A file that the run read, and its copy in the bundle."""

    kind: InputKind
    path: str
    sha256: str = Field(description="Of the copy.")
    redacted: bool = Field(description="Whether secrets were taken out of the copy.")

    @property
    def shipped(self) -> bool:
        return self.path.startswith(SHIPPED_INPUTS)


class Origin(Model):
    """Where the rig's code, or an input, stands in Git. Both are null if Git doesn't track it."""

    of: str
    commit: str | None
    dirty: bool | None


class Item(Model):
    """The item under test, in the bench file's words."""

    name: str | None = None
    part_number: str | None = None
    version: str | None = None
    sha256: str | None = None


class RunSettings(Model):
    item: Item = Item()
    own_stacks: list[Literal["client", "server"]] = Field(
        default=[], description="The sides on which the user's stack ran, and not the rig's agent."
    )
    operator: str | None = None
    seed: int
    for_credit: bool = Field(description="If so, keys came from the OS and not from the seed.")
    signer: str | None = Field(description="The id of the key that was to seal the bundle.")
    suites: list[str] = Field(description="The copies of the files and folders that were run.")
    working_folder: str = Field(description="Its place among the copies.")
    include: list[str]
    exclude: list[str]
    retries: int
    policy: str | None = Field(default=None, description="Its copy, unless it is the default.")
    jobs: int = Field(default=1, description="The most tests that could run at once.")
    catalogue_columns: list[str] = Field(default=[], description="As given with --column.")
    bench: dict[str, Any] = Field(description="The bench's settings, without passwords.")
    origins: list[Origin]
    host: dict[str, str]
    rig_sha256: str = Field(description="Over the rig's Python source.")
    libraries: dict[str, str]


class AlgorithmUse(Model):
    name: str
    kind: str
    post_quantum: bool
    level: int | None
    oid: str | None
    library: str
