"""Reads a policy file. What it leaves out is as in the default."""

import hashlib
from pathlib import Path
from typing import Any

from aerorig.analysis.policy.policy import TABLES, Policy, PolicyFile, Rule
from aerorig.analysis.policy.registry import LISTED, Listed, Registry, standard_registries
from aerorig.bench.bench import Bench
from aerorig.bench.file import DEFAULT_POLICY
from aerorig.core.settings import unknown
from aerorig.core.user_files import TomlFile, read_bytes
from aerorig.targets.catalogue import Catalogue

_HINTS: dict[Listed, tuple[str, str | None]] = {
    "versions": ("version", None),
    "suites": ("suite", "IANA's names, which `openssl ciphers -stdname` shows"),
    "groups": (
        "group",
        'IANA\'s names, those of `aerorig algorithms`, or numbers such as "0x11EC"',
    ),
    "signatures": ("signature scheme", "IANA's names, or those of `aerorig algorithms`"),
}


def load_policy(path: Path, bench: Bench) -> Policy:
    own, default = TomlFile(path), TomlFile(DEFAULT_POLICY)
    if not own.values.keys() - {"version"}:
        raise own.error("it has no rule; leave it out to judge by the default policy")
    values = _completed(own.values, default.values)
    file = own.validate(PolicyFile, values)
    registries = _registries(bench.certificate_agent.catalogue)
    return Policy(
        file,
        paths=[path] if values == own.values else [path, DEFAULT_POLICY],
        sha256=hashlib.sha256(read_bytes(path)).hexdigest(),
        citations={r: _citation(own if r in own.values else default, r, file) for r in TABLES},
        registries=registries,
        allowed={kind: _allowed(own, file, kind, registries[kind]) for kind in LISTED},
    )


def _completed(own: dict[str, Any], default: dict[str, Any]) -> dict[str, Any]:
    """A table of the user's doesn't take the default's source for its own."""
    values = default | own
    for rule in TABLES:
        if isinstance(own.get(rule), dict):
            values[rule] = {k: v for k, v in default[rule].items() if k != "source"} | own[rule]
    return values


def _citation(source: TomlFile, rule: Rule, file: PolicyFile) -> str:
    place = source.place((rule,)).replace(str(source.path), source.path.name)
    reference = getattr(file, rule).source
    return f"[{rule}] in {place}" + (f": {reference}" if reference else "")


def _registries(catalogue: Catalogue) -> dict[Listed, Registry]:
    """The agent knows the private numbers of algorithms that IANA has not registered."""
    registries = standard_registries()
    for each in catalogue.algorithms:
        if each.code_point is not None:
            registry = registries["groups" if each.kind == "kex" else "signatures"]
            registry.add(each.code_point, each.name, each.aliases, post_quantum=each.post_quantum)
    return registries


def _allowed(own: TomlFile, file: PolicyFile, kind: Listed, registry: Registry) -> set[int]:
    codes: dict[str, set[int]] = {"allowed": set(), "forbidden": set()}
    what, listing = _HINTS[kind]
    for key, found in codes.items():
        for pattern in getattr(getattr(file, kind), key):
            if not (matching := registry.matching(pattern)):
                cause = unknown(what, pattern, registry.spellings, listing=listing)
                raise own.error_in_list(cause, (kind, key), pattern)
            found |= matching
    if not (allowed := codes["allowed"] - codes["forbidden"]):
        raise own.error(f"{kind}.forbidden leaves no {what} allowed", (kind, "forbidden"))
    return allowed
