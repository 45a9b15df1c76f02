"""Finds the links that are installed, through the entry point group `aerorig.links`."""

import hashlib
import inspect
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from aerorig.bench.link_settings import Link
from aerorig.bench.shipped_links import HfLink, VhfLink
from aerorig.core.errors import UsageError
from aerorig.core.settings import Settings, amend, unknown

PLUG_INS: dict[str, dict[str, str]] = {}
"""Each outside link's package, and the hash of the file that defines it."""
_BROKEN: dict[str, str] = {}
"""The plug-ins that can't be loaded, with the reasons. They stop only a run that asks for them."""


class _Tables(Settings):
    """The bench file's [link.NAME] tables."""

    def choose(self, name: str, changes: Mapping[str, Any]) -> Link:
        links: dict[str, Link] = dict(self)
        if name.lower() not in links:
            raise UsageError(_BROKEN.get(name.lower()) or unknown("link", name, links))
        return amend(links[name.lower()], changes, f"{name.lower()} link")


def _installed() -> dict[str, Any]:
    """The shipped links come first, and no plug-in can take their names."""
    tables: dict[str, Any] = {}
    found = entry_points(group="aerorig.links")
    for each in sorted(found, key=lambda each: not each.module.startswith("aerorig.")):
        try:
            kind = each.load()
            if (
                not issubclass(kind, Link)
                or kind.name != each.name
                or each.name != kind.name.lower()
            ):
                raise TypeError("it must be a PacketLink or a RadioLink of that lower-case `name`")
            if each.name not in tables:
                tables[each.name] = kind, kind()
                if each.dist and not each.module.startswith("aerorig."):
                    sha256 = hashlib.sha256(Path(inspect.getfile(kind)).read_bytes()).hexdigest()
                    package = {"package": each.dist.name, "version": each.dist.version}
                    PLUG_INS[each.name] = package | {"sha256": sha256}
        except (Exception, SystemExit) as error:  # Another package's code may raise anything.
            _BROKEN[each.name] = f"the link {each.name}, from {each.value}, can't be used: {error}"
    return tables


if TYPE_CHECKING:

    class Links(_Tables):
        vhf: VhfLink = VhfLink()
        hf: HfLink = HfLink()

else:
    Links = create_model("Links", __base__=_Tables, __module__=__name__, **_installed())
