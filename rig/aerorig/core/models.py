"""The base of the rig's pydantic models."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """Builds its validator when it is first used, since one command uses few of the models."""

    model_config = ConfigDict(defer_build=True)


def build_models() -> None:
    """Call it before a run in real time, whose times a first use would add milliseconds to."""
    for kind in _descendants(Model):
        kind.model_rebuild(raise_errors=False)


def _descendants(kind: type[Model]) -> Iterator[type[Model]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
