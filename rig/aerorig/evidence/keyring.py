"""The user's own signing key, and the keys that the user trusts."""

import fcntl
import os
from pathlib import Path

from platformdirs import user_config_path

from aerorig.core.errors import EvidenceError
from aerorig.evidence.keys import (
    PublicKey,
    SigningKey,
    generate_key,
    load_public_key,
    load_signing_key,
)


def trusted_folder() -> Path:
    return user_config_path("aerorig") / "trusted-keys"


def trusted_keys() -> list[PublicKey]:
    return [load_public_key(path) for path in sorted(trusted_folder().glob("*.pub"))]


def signing_key(named: Path | None) -> SigningKey:
    """Give the named key, or else the user's own, which is made and trusted on first use."""
    if named:
        return load_signing_key(named)
    own = user_config_path("aerorig") / "signing-key"
    try:
        trusted_folder().mkdir(parents=True, exist_ok=True)
        lock = os.open(own.parent, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Two first runs may start at once.
            if not own.exists():
                public = generate_key(own)
                (trusted_folder() / f"own-{public.id[:16]}.pub").write_bytes(public.pem)
        finally:
            os.close(lock)
    except OSError as error:
        raise EvidenceError(
            f"can't keep your signing key in {own.parent}: {error.strerror}; give --sign-key, or "
            "set XDG_CONFIG_HOME to a folder that you can write to"
        ) from None
    return load_signing_key(own)
