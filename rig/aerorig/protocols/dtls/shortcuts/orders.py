"""Tells the agents which shortcuts to take."""

import hashlib
import secrets
from typing import Any

from aerorig.core.ids import Side
from aerorig.events import PSK_IDENTITY
from aerorig.protocols.dtls.certificates.credentials import Credentials
from aerorig.protocols.dtls.profile import Profile
from aerorig.protocols.dtls.shortcuts.options import DECOY
from aerorig.targets.messages import Algorithm

_PSK_BYTES = 32
_TOKEN_SIGNATURE = "ML-DSA-44"
"""OpenSSL's hello must offer some scheme. With a pre-shared key, no signer is trusted."""


def make_psk(key_seed: int | None) -> bytes:
    if key_seed is None:
        return secrets.token_bytes(_PSK_BYTES)
    return hashlib.shake_256(f"psk {key_seed}".encode()).digest(_PSK_BYTES)


def shortcut_orders(
    profile: Profile, side: Side, kex: Algorithm, psk: bytes, saved: dict[str, Any]
) -> dict[str, Any]:
    """Give the `shortcuts` of the agent's `open` command."""
    skip_kex = profile.dtls == "1.3" and not profile.exchanges_keys
    # OpenSSL's client always sends a key share, so one that is of no use should be small.
    decoy = (profile.decoy_share or skip_kex) and side == "client" and kex.name != DECOY
    orders: dict[str, Any] = {"early_data": True} if profile.early_data else {}
    if profile.connection_id_bytes:
        orders["connection_id_bytes"] = profile.connection_id_bytes if side == "server" else 0
    return orders | {
        # A client that had its session would resume it, and so never meet a reused key.
        "earlier": saved if profile.reconnect == "resume" or side == "server" else {},
        "stored_sessions": profile.stored_sessions,
        "psk": {"identity": PSK_IDENTITY, "key": psk} if profile.psk else None,
        "skip_kex": skip_kex,
        "decoy": DECOY if decoy else None,
        "raw_keys": profile.raw_keys,
        "compress": profile.compress_certificates,
        "reuse_kex_key": profile.reuse_kex_key and side == "server",
    }


def trust_orders(profile: Profile, peers: Credentials | None, trusted: bool) -> dict[str, Any]:
    """Give the fields of `open` that differ where no certificate chain is checked."""
    if profile.psk:
        return {"signatures": [_TOKEN_SIGNATURE], "verify_peer": True}
    if profile.raw_keys and peers:
        return {"trust": peers.chain[:1] if trusted else peers.peer_trusts, "peer_name": None}
    return {}
