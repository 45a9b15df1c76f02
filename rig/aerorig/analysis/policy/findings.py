"""Judges a capture's sessions by each rule of a policy. What can't be seen is never a pass."""

from collections import defaultdict
from typing import Literal

from pydantic import BaseModel

from aerorig.analysis.captured import UNFINISHED, CapturedHandshake
from aerorig.analysis.policy.breaches import Breach, breaches, in_words
from aerorig.analysis.policy.cookies import cookie_breaches, unverified
from aerorig.analysis.policy.freshness import Freshness
from aerorig.analysis.policy.policy import RULES, Policy, Rule
from aerorig.core.ids import SIDES

_DTLS_13 = 0xFEFC


class Finding(BaseModel):
    rule: str
    verdict: Literal["held", "broken", "not shown", "not applicable"]
    detail: str | None
    policy_line: str


def judge_capture(policy: Policy, handshakes: list[CapturedHandshake]) -> list[list[Finding]]:
    """Give each session's findings. Some come from comparing it with the others."""
    freshness, judged = Freshness(policy), []
    has_used: defaultdict[object, set[int]] = defaultdict(set)
    for each in handshakes:
        if each.wire.group and policy.is_post_quantum("groups", each.wire.group):
            has_used[each.session.server].add(each.wire.group)
    for number, each in enumerate(handshakes, 1):
        wire, found = each.wire, list[Breach]()
        for terms in (wire, *wire.renegotiations):
            found += (*breaches(policy, terms), *freshness.repeats(terms, f"session {number}"))
        if each.has_first_hello and not _is_cut_short(each):
            found += cookie_breaches(policy, unverified(each.session.datagrams, wire), wire)
        found += _passed_over(policy, each, has_used[each.session.server])
        alone = len(handshakes) + len(wire.renegotiations) == 1
        judged.append([_finding(policy, rule, each, found, alone=alone) for rule in RULES])
    return judged


def _passed_over(policy: Policy, each: CapturedHandshake, server_has: set[int]) -> list[Breach]:
    """Only another session can show that a server has a group that it didn't choose."""
    wire = each.wire
    if policy.file.post_quantum.key_exchange != "preferred" or not (wire.group and wire.offers):
        return []
    shared = sorted(server_has.intersection(wire.offers[-1].groups or ()))
    if not shared or policy.is_post_quantum("groups", wire.group):
        return []
    chosen, better = policy.named("groups", [wire.group]), policy.named("groups", shared)
    return [Breach("post_quantum", "server", f"chose {chosen}, though both sides have {better}")]


def _finding(
    policy: Policy, rule: Rule, each: CapturedHandshake, found: list[Breach], *, alone: bool
) -> Finding:
    cited = {"rule": rule, "policy_line": policy.citation(rule)}
    if broken := in_words(one for one in found if one.rule == rule):
        return Finding(**cited, verdict="broken", detail=broken)
    if rule == "post_quantum_certificates" and policy.file.post_quantum.certificates == "optional":
        return Finding(**cited, verdict="not applicable", detail="the policy doesn't ask for them")
    if why := _why_unseen(policy, rule, each):
        return Finding(**cited, verdict="not shown", detail=why)
    if why := _why_beside_the_point(policy, rule, each, alone=alone):
        return Finding(**cited, verdict="not applicable", detail=why)
    return Finding(**cited, verdict="held", detail=None)


def _why_unseen(policy: Policy, rule: Rule, each: CapturedHandshake) -> str | None:
    wire, wanted = each.wire, policy.file.post_quantum
    if each.gap:
        return each.gap
    if each.hides_a_renegotiation:
        return "the session was renegotiated, and no key log opens that handshake"
    if len(wire.offers) < sum(m.name == "ClientHello" and not m.handshake for m in wire.messages):
        return "a ClientHello can't be parsed"
    is_full = wire.shortcuts.identity is None
    if rule in ("groups", "freshness") and is_full and "DHE_" in str(wire.cipher_suite):
        return None if wire.shares["server"] else "the server's key exchange can't be read"
    is_required = {
        "post_quantum": wanted.key_exchange == "required" and wire.group is None,
        "post_quantum_certificates": not is_full,
    }
    if is_required.get(rule):
        return "its keys come from an earlier handshake, or from a pre-shared key"
    needs_keys = rule in ("signatures", "certificates", "post_quantum_certificates")
    return _why_credentials_are_unseen(each) if needs_keys and is_full else None


def _why_credentials_are_unseen(each: CapturedHandshake) -> str | None:
    wire = each.wire
    if each.end is None:
        return wire.obstacle or UNFINISHED
    if wire.dtls == "1.3" and not each.is_verified:
        return each.why_hidden or "the Finished messages are not verified"
    names = ("Certificate", "CompressedCertificate")
    for side in SIDES:
        sent = [m for m in wire.messages if m.sender == side and m.name in names]
        has_signed = side == "server" or any(
            m.name == "CertificateVerify" and m.sender == side for m in wire.messages
        )
        if sent and has_signed and not (wire.certificates[side] or side in wire.shortcuts.raw_keys):
            return wire.why_unreadable or f"the {side}'s certificate can't be read"
    return None


def _why_beside_the_point(
    policy: Policy, rule: Rule, each: CapturedHandshake, *, alone: bool
) -> str | None:
    wire, wanted = each.wire, policy.file.post_quantum
    if rule == "certificates" and not (any(wire.certificates.values()) or wire.shortcuts.raw_keys):
        return "the handshake has no certificates"
    if rule == "dtls12" and all(set(offer.versions) == {_DTLS_13} for offer in wire.offers):
        return "only DTLS 1.3 was offered"
    if rule == "freshness" and alone:
        return "the capture has no other handshake to compare it with"
    is_asked = wanted.key_exchange == "required"
    if rule == "post_quantum" and not (is_asked or policy.is_post_quantum("groups", wire.group)):
        return "the capture doesn't show that both sides have a post-quantum group"
    return None


def _is_cut_short(each: CapturedHandshake) -> bool:
    return not all(datagram.is_whole for _, datagram in each.session.captured)
