"""Puts into the log what a result needs, and the datagrams can't show by themselves."""

import hashlib
from collections.abc import Sequence
from typing import Any

from aerorig.analysis.dtls_record import DtlsRecord
from aerorig.analysis.verdict import key_on_wire
from aerorig.core.ids import SIDES, Side
from aerorig.events import (
    AlgorithmFacts,
    Expected,
    HandshakeEnded,
    HandshakeKind,
    HandshakePlanned,
    KeysShown,
    Told,
)
from aerorig.protocols.dtls.certificates.chains import chain_keys
from aerorig.protocols.dtls.endpoints.sides import Sides
from aerorig.protocols.dtls.plan import Plan
from aerorig.protocols.dtls.shortcuts.stages import Stage
from aerorig.targets.agent import Agent
from aerorig.targets.caller import RefusedError
from aerorig.wire.session import Wire


def planned(stage: Stage, sides: Sides, first_contact: DtlsRecord | None) -> HandshakePlanned:
    plan, profile = stage.plan, stage.plan.profile
    stated: dict[str, Any] = {
        "profile": profile.name,
        "profile_settings": profile.departures,
        "timer": profile.timer if isinstance(profile.timer, str) else "fixed",
    }
    if profile.protocol == "tls":
        stated |= {"protocol": "tls", "timer": "tcp"}
    for side in SIDES:
        stated[f"{side}_known_answers"] = stage.known_answers.get(side, [])
        stated[f"{side}_timer_s"] = stage.timers_s[side]
    stated |= _libraries(plan, sides)
    return HandshakePlanned(
        expected=_expected(plan, sides, follows=first_contact is not None),
        endpoints=sides.abilities,
        stated=stated,
        warnings=[*plan.warnings, *sides.warnings, *stage.configuration.link.warnings],
        drop=sorted(stage.configuration.drop),
        first_contact=first_contact.record.number if first_contact else None,
        leads_on=stage.leads_to is not None,
    )


def _libraries(plan: Plan, sides: Sides) -> dict[str, str | None]:
    """A kit target names only its stack, which then stands for its algorithms too."""
    of_agent: dict[str, list[str | None]] = {
        "dtls_library": [sides.library],
        "kex_library": [plan.kex.library],
        "cert_library": [each.library for each in plan.certs.values()],
    }
    stated = {}
    for field, names in of_agent.items() if sides.library or sides.kit_stacks else ():
        used = [*sides.kit_stacks, *(names if sides.library else ())] if names else []
        stated[field] = " + ".join(filter(None, dict.fromkeys(used))) or None
    return stated


def _expected(plan: Plan, sides: Sides, *, follows: bool) -> Expected:
    profile = plan.profile
    kinds: dict[str, HandshakeKind] = {"resume": "resumed", "carry-on": "none"}
    kind = kinds.get(profile.reconnect, "psk" if profile.psk else "full")
    signs = bool(plan.shown_certs) and kind != "none"
    shortcuts = {
        "stored session": profile.stored_sessions and kind == "resumed",
        "reused key": profile.reuse_kex_key and follows,
        "decoy share": profile.decoy_share and profile.exchanges_keys,
        "raw keys": profile.raw_keys and signs,
        "compressed certificates": profile.compress_certificates and signs,
        "new address": profile.address_change and follows,
        "connection ID": profile.connection_id_bytes > 0,
        "early data": profile.early_data and kind == "resumed",
    }
    flaws = {
        side: profile.issuer(side) if profile.flaw(side) == "none" else profile.flaw(side)
        for side in profile.authenticated
    }
    waived = not profile.check_server_name and sides.abilities["client"].obeys
    assumed = profile.server_certificate is not None and profile.server_name is None
    return Expected(
        dtls=profile.dtls,
        kex=plan.kex.name if profile.exchanges_keys else None,
        certificates={side: each.name for side, each in plan.shown_certs.items()},
        certificates_stated=profile.states_certificates,
        cipher_suite=profile.cipher_suite,
        kind=kind,
        shortcuts=[name for name, asked in shortcuts.items() if asked],
        authenticated=profile.authenticated,
        psk=profile.psk,
        reuses_key=profile.reuse_kex_key,
        flaws={side: flaw for side, flaw in flaws.items() if flaw != "trusted"},
        server_name="waived" if waived else "assumed" if assumed else "given",
        told={side: _told(plan, side) for side in SIDES if sides.abilities[side].on_kit},
    )


def _told(plan: Plan, side: Side) -> Told:
    fields = plan.endpoint(side, None)
    return Told(
        mtu=fields["mtu"],
        cookie=fields["cookie"] and side == "server",
        ticket=bool(fields["tickets"]),
        certificates=0 if plan.profile.raw_keys else len(fields["chain"]),
    )


def ended(
    agent: Agent, plan: Plan, dtls: DtlsRecord, stop: str | None, handshake_datagrams: int
) -> HandshakeEnded:
    """The agent names the algorithms of the keys on the wire, which takes OpenSSL."""
    group = dtls.wire.group
    kex_name = None if group is None else agent.catalogue.group(group)
    held = {side: each.peer_trusts for side, each in plan.credentials.items()}
    keys = {side: keys_shown_by(agent, dtls.wire, side, held.get(side, [])) for side in SIDES}
    return HandshakeEnded(
        stop=stop,
        handshake_datagrams=handshake_datagrams,
        group=group,
        kex_name=kex_name,
        kex=algorithm_facts(agent, kex_name),
        keys={side: each for side, each in keys.items() if each},
    )


def keys_shown_by(agent: Agent, wire: Wire, side: Side, held: Sequence[str]) -> KeysShown | None:
    """`held` is what the side's peer trusts, in PEM."""
    if not (key := key_on_wire(wire, side)):
        return None
    if side in wire.shortcuts.raw_keys:
        chain = [own := agent.identify(key)]
    else:
        chain = chain_keys(agent, wire.certificates[side], held)
        try:
            own = chain[0] or agent.read_credentials(key).certificates[0].algorithm
        except RefusedError:
            own = None
    facts = [algorithm_facts(agent, name) for name in chain]
    return KeysShown(sha256=hashlib.sha256(key).hexdigest(), algorithm=own, chain=facts)


def algorithm_facts(agent: Agent, name: str | None) -> AlgorithmFacts | None:
    if not (name and agent.catalogue.spelt(name)):
        return None
    found = agent.catalogue.find(name)
    weakness = str(found.note) if found.standing == "known-weakness" else None
    return AlgorithmFacts(
        name=found.name, post_quantum=found.post_quantum, level=found.level, weakness=weakness
    )
