"""What a test's name and tags say that it runs on, and whether the log bears that out."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, get_args

from robot import running
from robot.errors import DataError
from robot.variables import Variables, evaluate_expression

from aerorig.analysis.labels import TIERS
from aerorig.bench.links import Links
from aerorig.core.ids import SIDES, Side, other
from aerorig.events import DatagramSent, FaultInjected, HandshakeStarted, Measured, SessionMoved
from aerorig.events.plan import Party
from aerorig.events.records import Record
from aerorig.targets.catalogue import Catalogue, fold

LINKS = tuple(Links.model_fields)
VERSIONS = ("1.2", "1.3")
PARTIES = get_args(Party)
DECLARED_FEATURES = ("revocation", "client-names", "tickets", "cookies", "tls")
"""A stack has these unless the bench file lists them in `lacks`."""
FEATURES = (
    *DECLARED_FEATURES,
    *("agent", "essential", "mutual", "client-authentication", "one-version"),
    *("radios", "one-radio"),
    *("post-quantum-kex", "hybrid-kex", "only-post-quantum-kex", "post-quantum-cert"),
)
"""docs/reference/verdicts.md says how the others follow from a stack's table."""

_LINKS_IN_NAMES = {
    "vhf": re.compile(r"\b(vhf|vdl(m?2)?)\b", re.IGNORECASE),
    "hf": re.compile(r"\bhf(dl)?\b", re.IGNORECASE),
    "ldacs": re.compile(r"\bldacs\b", re.IGNORECASE),
    "iridium": re.compile(r"\biridium\b", re.IGNORECASE),
    "satellite": re.compile(r"\b(on|over|via|by) (a |the )?satellite\b", re.IGNORECASE),
}
"""`packet` is an everyday word, so in a name it states nothing."""
_VARIABLE = re.compile(r"[$@&%]\{?(\w*)")
_A_SATELLITE = ("satellite", "iridium")
_VERSION_IN_NAME = re.compile(r"\bdtls[ v]?(1\.[23])\b", re.IGNORECASE)
_DTLS_IN_NAME = re.compile(r"\bdtls(?![a-z])", re.IGNORECASE)
_TLS_IN_NAME = re.compile(r"\b(?:tls(?:[ v]?(1\.[23]))?|tcp)\b", re.IGNORECASE)
_OF_CERTIFICATES = ("mutual", "client-authentication", "post-quantum-cert")
_ALGORITHM_KEYS = ("kex", "cert", "client_cert", "client_kex", "server_kex")


def tagged(prefix: str, tags: Iterable[str]) -> list[str]:
    """Give the values of tags such as ``req:SEC-004``."""
    parts = (tag.partition(":") for tag in tags)
    return [value.strip() for name, _, value in parts if name.strip().lower() == prefix and value]


def kind_of(subject: str) -> str:
    kinds = {"party": PARTIES, "link": LINKS, "version": VERSIONS, "feature": FEATURES}
    return next((kind for kind, subjects in kinds.items() if subject in subjects), "algorithm")


@dataclass(frozen=True)
class Statement:
    name: str = ""
    about: tuple[str, ...] = ()
    """The parties, links, versions, features and algorithms that its tags name."""
    link: str | None = None
    dtls: str | None = None
    """A variant's link and version, which hold for all that it runs."""
    outright: frozenset[str] = frozenset()
    """The kinds that `about:` tags state, for which the name's words don't count."""
    side: Side | None = None
    """The role that a variant is about."""
    plain: tuple[str, ...] = ()
    """Its tags, in lower case."""

    @classmethod
    def of(cls, test: running.TestCase) -> Self:
        own, plain = tagged("variant", test.tags), [tag.lower() for tag in test.tags]
        about = [
            each.lower() if each.lower() in (*PARTIES, *LINKS, *FEATURES) else each
            for each in tagged("about", test.tags)
        ]
        link, dtls = (next((e for e in own if e in kind), None) for kind in (LINKS, VERSIONS))
        about += [link] if link else (each for each in LINKS if each in plain)
        about += [dtls] if dtls else (each for each in VERSIONS if f"dtls{each}" in plain)
        about += ["tls"] if any(_TLS_IN_NAME.fullmatch(each) for each in plain) else []
        outright = {kind_of(each.lower()) for each in tagged("about", test.tags)}
        side = next((each for each in SIDES if each in own), None)
        return cls(
            test.name,
            tuple(dict.fromkeys(about)),
            link,
            dtls,
            frozenset(outright),
            side,
            tuple(plain),
        )

    @property
    def algorithms(self) -> list[str]:
        return [each for each in self.about if kind_of(each) == "algorithm"]

    @property
    def variables(self) -> dict[str, str]:
        """What a variant has as ${LINK}, ${DTLS}, ${SIDE} and ${PEER}."""
        peer = other(self.side) if self.side else None
        given = {"LINK": self.link, "DTLS": self.dtls, "SIDE": self.side, "PEER": peer}
        return {name: each for name, each in given.items() if each}

    def tells_variants_apart(self, condition: str) -> bool:
        """Say whether it depends on those variables alone, and can go either way."""
        used = {name.upper() for name in _VARIABLE.findall(condition)}
        if not used or not used <= self.variables.keys():
            return False
        outcomes, variables = set(), Variables()
        for link, dtls, side in itertools.product(LINKS, VERSIONS, SIDES):
            for name, value in replace(self, link=link, dtls=dtls, side=side).variables.items():
                variables[f"${{{name}}}"] = value
            try:
                outcomes.add(
                    bool(evaluate_expression(condition, variables, resolve_variables=True))
                )
            except DataError:
                return False
        return len(outcomes) == 2

    def _words_on(self, kind: str, runs: Collection["RunFacts"]) -> str:
        """A test that uses no link may be named after one, as one of a radio's calibration is."""
        return self.name if runs and kind not in self.outright else ""

    def departures(self, runs: Collection["RunFacts"]) -> Iterator[str]:
        """Say where a variant's runs were not its own, or a stated link or version had none."""
        for run in runs:
            if self.link and run.link != self.link and not run.is_first_contact:
                yield f"it is a test on {self.link}, but one of its runs was on {run.link}"
            if self.dtls and (others := run.versions_used - {self.dtls}):
                yield f"it is a test of DTLS {self.dtls}, but one of its runs used {min(others)}"
        for side in SIDES:
            if side in self.about and not runs:
                yield f"it is about the {side}, but nothing crossed a link"
        name = self._words_on("link", runs)
        links = [link for link, word in _LINKS_IN_NAMES.items() if word.search(name)]
        for link in dict.fromkeys([*links, *(each for each in self.about if each in LINKS)]):
            if all(used != link and (link, used) != _A_SATELLITE for r in runs for used in r.links):
                yield f"its name or tags state the {link} link, but nothing ran on that"
        versions = _VERSION_IN_NAME.findall(self._words_on("version", runs))
        for dtls in dict.fromkeys([*versions, *(each for each in self.about if each in VERSIONS)]):
            if not any(run.involves(dtls) for run in runs):
                yield f"its name or tags state DTLS {dtls}, but no handshake had that"
        yield from self._protocols_not_used(runs)
        if runs and all(run.hides_certificates for run in runs):
            for subject in (each for each in self.about if each in _OF_CERTIFICATES):
                yield f"it is about:{subject}, but no key log showed the certificates"

    def _protocols_not_used(self, runs: Collection["RunFacts"]) -> Iterator[str]:
        name = self._words_on("version", runs)
        if (
            (_DTLS_IN_NAME.search(name) or "dtls" in self.plain)
            and runs
            and all(run.is_tls for run in runs)
        ):
            yield "its name or tags state DTLS, but every handshake was TLS"
        tags = filter(None, map(_TLS_IN_NAME.fullmatch, self.plain))
        stated = [found[1] for found in (*_TLS_IN_NAME.finditer(name), *tags)]
        for version in dict.fromkeys(filter(None, stated)):
            if not any(run.involves(f"TLS {version}") for run in runs):
                yield f"its name or tags state TLS {version}, but no handshake had that"
        if (stated or "tls" in self.about) and not any(run.is_tls for run in runs):
            yield "its name or tags state TLS or TCP, but no handshake had that"

    def unused_algorithms(
        self, runs: Collection["RunFacts"], catalogue: Catalogue
    ) -> Iterator[str]:
        """An algorithm counts as used if a side offered it, also as a half of a hybrid."""
        used = {fold(catalogue.spelt(name) or name) for run in runs for name in run.algorithms}
        words = [*re.findall(r"[\w+-]+", self._words_on("algorithm", runs)), *self.algorithms]
        for name in dict.fromkeys(filter(None, map(catalogue.spelt, words))):
            if not any(fold(name) in each for each in used):
                yield f"its name or tags state {name}, but no handshake had that"

    def unmet_qualities(self, runs: Collection["RunFacts"], catalogue: Catalogue) -> Iterator[str]:
        """Hold the name to words such as "Post-Quantum" and "Mutual"."""
        names = (catalogue.spelt(name) for run in runs for name in run.algorithms)
        used = [catalogue.find(name) for name in names if name]
        tiers = {run.result.get("security_tier") for run in runs} - {None}
        met = {
            r"post.?quantum|quantum.(safe|resistant)|pqc?": any(e.post_quantum for e in used),
            r"fully (post.?quantum|pq)": not tiers or TIERS[-1] in tiers,
            r"hybrid": any(each.hybrid for each in used),
            r"mutual(ly)?": any(r.profile.get("mutual") or r.result.get("mutual") for r in runs),
        }
        for words in (words for words, holds in met.items() if not holds):
            if found := re.search(rf"\b({words})\b", self._words_on("algorithm", runs), re.I):
                yield f'its name says "{found[0]}", but no handshake was'


def _later_links(record: Record) -> Iterator[str]:
    moved_to = None
    for event in record.events if record.of(SessionMoved) else ():
        if isinstance(event, SessionMoved):
            moved_to = event.link
        elif moved_to and isinstance(event, DatagramSent):
            yield moved_to
            moved_to = None


@dataclass(frozen=True)
class RunFacts:
    """What the log says of one run of a link."""

    number: int
    link: str
    profile: dict[str, Any]
    result: dict[str, Any]
    altered: bool
    later_links: tuple[str, ...] = ()
    """Those that its session moved to, and sent a datagram on."""

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(
            record.number,
            record.start.link["name"],
            next((each.profile for each in record.of(HandshakeStarted)), {}),
            next((each.result for each in record.of(Measured)), {}),
            any(each.kind in ("alter", "corrupt") for each in record.of(FaultInjected)),
            tuple(_later_links(record)),
        )

    @property
    def links(self) -> tuple[str, ...]:
        return self.link, *self.later_links

    @property
    def is_first_contact(self) -> bool:
        return self.profile.get("first_contact_link") == self.link

    @property
    def is_tls(self) -> bool:
        return (self.profile or self.result).get("protocol") == "tls"

    @property
    def hides_certificates(self) -> bool:
        return "cert" in self.result.get("not_measured", {})

    @property
    def versions_used(self) -> set[str]:
        """The policy's, and the one on the wire unless the rig itself may have changed that.

        A bare number is a version of DTLS.
        """
        if self.is_tls:
            return {
                f"TLS {each}" for each in (self.profile["dtls"], self.result.get("tls")) if each
            }
        seen = None if self.altered else self.result.get("dtls")
        return set(filter(None, (self.profile.get("dtls"), seen)))

    def involves(self, dtls: str) -> bool:
        if self.result and not self.profile:
            return True  # The link never came up, so no other version was used in its place.
        offered = (self.profile.get(key) for key in ("client_dtls", "server_dtls"))
        return dtls in (*self.versions_used, *(() if self.is_tls else offered))

    @property
    def algorithms(self) -> Iterator[str]:
        """A certificate that the wire hides is only the bench file's claim."""
        keys = [key for key in _ALGORITHM_KEYS if not ("cert" in key and self.hides_certificates)]
        for fields in (self.profile, self.result):
            for value in filter(None, map(fields.get, keys)):
                yield from [value] if isinstance(value, str) else value
