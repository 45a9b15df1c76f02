"""Issues a side's chain for one handshake, sound or with a flaw, and its revocation lists."""

import itertools
import ssl
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aerorig.core.ids import Side, other
from aerorig.protocols.dtls.profile import Flaw, Profile
from aerorig.targets.agent import Agent
from aerorig.targets.messages import Issued

DAY_S = 86_400

_VALIDITY_S = 365 * DAY_S
_WRONG_NAME = "impostor.test"
_INTO_SIGNATURE_BYTES = 20

Kept = Callable[[str], Issued]
"""Gives a certificate of a fixed test authority, with its key: "ca", or one of `KEPT`."""
KEPT = (
    *("sound-authority", "expired-authority", "revoked-authority", "no-authority"),
    *("revoked-server", "revoked-client"),
)
"""These can't be issued afresh, since a stack may have been given their revocation lists."""


@dataclass(frozen=True)
class Signer:
    agent: Agent
    algorithm: str
    unix_time: int
    before_s: int = _VALIDITY_S
    after_s: int = _VALIDITY_S
    """How long before and after `unix_time` a sound certificate is valid."""

    def sign(
        self,
        subject: str,
        issuer: Issued | None,
        *,
        ca: bool = False,
        flaw: Flaw = "none",
        minimal: bool = False,
        usage: str | None = None,
    ) -> Issued:
        not_before, not_after = self.unix_time - self.before_s, self.unix_time + self.after_s
        if flaw == ("expired-authority" if ca else "expired"):
            not_before, not_after = self.unix_time - _VALIDITY_S, self.unix_time - DAY_S
        if flaw == "not-yet-valid" and not ca:
            not_before = self.unix_time + DAY_S
        return self.agent.issue(
            algorithm=self.algorithm,
            subject=subject,
            issuer=issuer and _as_issuer(issuer),
            ca=ca,
            not_before=not_before,
            not_after=not_after,
            minimal=minimal,
            usage=usage,
        )

    def no_authority(self, issuer: Issued) -> Issued:
        """Give a certificate that only its basic constraints keep from issuing others."""
        return self.sign("Test Leaf", issuer, ca=True, usage="no-authority")

    def revocation_list(self, authority: Issued, revoked: Sequence[Issued] = ()) -> bytes:
        return self.agent.revoke(
            issuer=_as_issuer(authority),
            certificates=[each.certificate for each in revoked],
            this_update=self.unix_time - DAY_S,
            next_update=self.unix_time + self.after_s,
        )


@dataclass(frozen=True)
class Chain:
    path: list[Issued]
    """From the leaf to the root."""
    trusted_root: Issued
    flaw: Flaw

    @property
    def certificates(self) -> list[str]:
        leaf, *authorities = (each.certificate for each in self.path)
        return [_with_wrong_signature(leaf) if self.flaw == "forged" else leaf, *authorities]

    def revocation_lists(self, signer: Signer) -> list[bytes]:
        """Give a list from each authority that the peer can trust, the leaf's issuer first."""
        if self.path[-1] is not self.trusted_root:
            return [signer.revocation_list(self.trusted_root)]
        revoked = {"revoked": self.path[0], "revoked-authority": self.path[1]}.get(self.flaw)
        return [
            signer.revocation_list(authority, [subject] if subject is revoked else [])
            for subject, authority in itertools.pairwise(self.path)
        ]


def issue_chain(
    signer: Signer, profile: Profile, side: Side, *, trusted: bool, kept: Kept | None = None
) -> Chain:
    """Without a fixed authority's `kept` certificates, the root is new too."""
    flaw = profile.flaw(side)
    root = kept("ca") if kept else signer.sign("Test Root", None, ca=True)
    path = [root if trusted else signer.sign("Unknown Root", None, ca=True)]
    if kept and trusted and flaw == "revoked":
        return Chain([kept(f"revoked-{side}"), root], root, flaw)
    if flaw == "issued-by-a-leaf":
        path.insert(0, kept("no-authority") if kept and trusted else signer.no_authority(path[0]))
    elif kept and trusted and profile.chain_length > 2:
        path.insert(0, kept(flaw if flaw.endswith("authority") else "sound-authority"))
    for depth in range(len(path), profile.chain_length - 1):
        path.insert(0, signer.sign(f"Test Authority {depth}", path[0], ca=True, flaw=flaw))
    name = _WRONG_NAME if flaw == "wrong-name" else profile.host_name(side)
    usage = {"wrong-purpose": f"{other(side)}-only", "wrong-key-usage": "no-signatures"}.get(flaw)
    minimal = profile.minimal_certificates and not usage
    leaf = signer.sign(name, path[0], flaw=flaw, minimal=minimal, usage=usage)
    return Chain([leaf, *path], root, flaw)


def _as_issuer(authority: Issued) -> dict[str, str]:
    return {"certificate": authority.certificate, "key": authority.key}


def _with_wrong_signature(certificate: str) -> str:
    """The signature ends the certificate. Its very last bytes may be framing."""
    der = bytearray(ssl.PEM_cert_to_DER_cert(certificate))
    der[-_INTO_SIGNATURE_BYTES] ^= 1
    return ssl.DER_cert_to_PEM_cert(bytes(der))
