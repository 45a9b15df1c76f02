"""Finds whether a stack accepts certificates that are too weak, or that may not sign."""

from cryptography.hazmat.primitives.asymmetric import ec

from aerorig.core.ids import other
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.certificates.weak import reissued
from aerorig.protocols.dtls.scripted.departures import Probe
from aerorig.scenarios.probes.probing import SOUND, NotApplicableError, Probing

_CURVES = (ec.SECP192R1(), ec.SECP224R1(), ec.SECP256R1(), ec.SECP384R1(), ec.SECP521R1())


def key_usage(probing: Probing) -> None:
    """The agent can't do this to a client, since OpenSSL won't sign with such a key in DTLS 1.2."""
    if _accepts(probing, probing.flawed_server("wrong-key-usage")):
        probing.accuse("certificates", "accepted a certificate", "whose key may not sign")


def strength(probing: Probing) -> None:
    """The peer's leaf is issued again by a new root, which the stack is told to trust."""
    rules, plan = probing.policy.file.certificates, probing.trials.stage.plan
    sound, seed = plan.credentials[other(probing.side)], probing.trials.stage.configuration.seed
    if plan.certs[other(probing.side)].post_quantum:
        raise NotApplicableError(f"it is about classical certificates, not {sound.algorithm}")
    usual = next((c for c in _CURVES if sound.algorithm.endswith(f"P{c.key_size}")), _CURVES[3])
    if not _accepts(probing, reissued(sound, usual, plan.unix_time, seed)):
        probing.doubts.append("it refused a sound certificate from the new root")
    with_sha_1 = reissued(sound, usual, plan.unix_time, seed, sha1=True)
    if "sha1" not in rules.hashes and _accepts(probing, with_sha_1):
        probing.accuse("certificates", "accepted a certificate", "that is signed with sha1")
    for curve in (each for each in _CURVES if each.key_size < rules.least_curve_bits):
        if rules.distrust_short_roots and _accepts(
            probing, reissued(sound, curve, plan.unix_time, seed)
        ):
            probing.accuse("certificates", "accepted a certificate", f"from a root on {curve.name}")


def _accepts(probing: Probing, credentials: Credentials) -> bool:
    """A client shows that by going on. A server may have sent its Finished already."""
    probing.present(credentials)
    trial = probing.ask(SOUND, Probe())
    if not trial.wire.certificates[other(probing.side)]:
        probing.doubts.append("the certificate never crossed the link")
    return trial.result.data_accepted or (
        probing.side == "client" and "Finished" in trial.result.heard
    )
