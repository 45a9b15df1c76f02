"""Finds whether a stack can be talked into a classical key exchange or certificate."""

import re

from aerorig.analysis.policy.breaches import breaches
from aerorig.protocols.dtls.scripted.departures import Deaf
from aerorig.protocols.dtls.scripted.groups import P256, P384, X25519
from aerorig.protocols.dtls.scripted.script import DTLS_12, DTLS_13, Terms
from aerorig.protocols.dtls.scripted.signatures import USUAL_SCHEMES
from aerorig.scenarios.probes.probing import SOUND, NotApplicableError, Probing, datagrams_of
from aerorig.wire.readings import Offer
from aerorig.wire.session import Datagram, read_session

_CLASSICAL = (X25519, P256, P384)
_START_OF_A_HELLO = re.compile(rb"\x16.{12}\x01.{5}\0\0\0", re.DOTALL)


def key_exchange(probing: Probing) -> None:
    wanted = probing.policy.file.post_quantum.key_exchange
    if wanted == "optional":
        raise NotApplicableError("the policy doesn't ask for a post-quantum key exchange")
    if not probing.post_quantum_groups:
        if wanted == "preferred":
            raise NotApplicableError(
                "the stack has no post-quantum group here, and the policy requires none"
            )
        return  # The control has used a classical one.
    (_of_a_client if probing.side == "client" else _of_a_server)(probing)
    for version in (DTLS_13, DTLS_12) if wanted == "required" else ():
        for group in _CLASSICAL:
            groups = (group, *(each for each in _CLASSICAL if each != group and version == DTLS_12))
            result = probing.ask(Terms(versions=(version,), groups=groups)).result
            if probing.side == "client" and {"ClientKeyExchange", "Finished"} & set(result.heard):
                named = probing.policy.named("groups", [result.group or group])
                probing.accuse("post_quantum", "accepted the classical", named)


def certificates(probing: Probing) -> None:
    if probing.policy.file.post_quantum.certificates != "required":
        raise NotApplicableError("the policy doesn't ask for post-quantum certificates")
    if probing.side == "server":  # It may hold a classical certificate too.
        probing.ask(Terms(signatures=USUAL_SCHEMES))


def _of_a_server(probing: Probing) -> None:
    """The client has both kinds. It puts the classical first, or has only a classical key share."""
    named, own = probing.policy.named, tuple(probing.post_quantum_groups)
    for groups, shares in (
        ((*_CLASSICAL, *own), ()),
        ((*own, *_CLASSICAL), _CLASSICAL),
        ((*_CLASSICAL, *own), _CLASSICAL),
    ):
        wire = probing.ask(Terms(versions=(DTLS_13, DTLS_12), groups=groups, shares=shares)).wire
        chosen = wire.group or (wire.hello.group_asked_for if wire.hello else None)
        sent = f"key shares of {named('groups', shares)}" if shares else "no key share"
        if not chosen:
            probing.doubts.append(f"it refused a hello with {named('groups', groups)} and {sent}")
        elif not probing.policy.is_post_quantum("groups", chosen):
            offered = f"a client that offered {named('groups', groups)}, with {sent}"
            probing.accuse(
                "post_quantum", f"chose the classical {named('groups', [chosen])} for {offered}"
            )
            return


def _of_a_client(probing: Probing) -> None:
    """A client may drop its large hello for a classical one, when it gets no answer."""
    trial = probing.ask(SOUND, Deaf(), patience="full")
    for offer in probing.control.wire.offers:
        if not _has_post_quantum(probing, offer):
            probing.accuse("post_quantum", "offered no post-quantum group")
            return
    hellos: list[list[Datagram]] = []
    for each in datagrams_of(trial):
        if each.sender == "client" and (_START_OF_A_HELLO.match(each.payload) or not hellos):
            hellos.append([each])
        elif each.sender == "client":
            hellos[-1].append(each)
    for wire in (read_session(each, []) for each in hellos):
        probing.found += breaches(probing.policy, wire)
        if not all(_has_post_quantum(probing, offer) for offer in wire.offers):
            probing.accuse("post_quantum", "fell back to a classical hello when it got no answer")


def _has_post_quantum(probing: Probing, offer: Offer) -> bool:
    return any(probing.policy.is_post_quantum("groups", each) for each in offer.groups or ())
