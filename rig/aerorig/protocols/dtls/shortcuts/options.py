"""The profile keys that shorten a handshake, and what follows from them."""

from typing import Literal

from pydantic import Field

from aerorig.core.settings import Settings

DECOY = "X25519"
"""It has the smallest key share of all. No handshake is allowed to use it as a decoy."""
NOT_IN_OPENSSL = ("connection_id_bytes", "early_data")
"""These keys of a profile are also the fields of `shortcuts` that only a kit target takes."""


class ShortcutOptions(Settings):
    reconnect: Literal["none", "resume", "carry-on"] = "none"
    """Measures a reconnection after a first contact. `resume` resumes the session from a ticket,
    and `carry-on` keeps it with no second handshake."""
    first_contact_link: str | None = None
    """The link of that first contact, with the same presets. Unset, it is the reconnection's."""
    stored_sessions: bool = False
    """With `resume`: whether the server keeps the session, so that a 32-byte ticket or session
    ID is enough to name it."""
    psk: bool = False
    """Version 1.3: whether both sides authenticate with a pre-shared 256-bit key, in place of
    `cert`."""
    fresh_kex: bool | None = None
    """With `resume` or `psk`: whether there is a new key exchange, which gives forward secrecy.
    Unset, there is wherever the version allows it."""
    reuse_kex_key: bool = False
    """Version 1.2: whether the server makes its KEM key once, outside the handshake. That saves
    CPU time, and gives up forward secrecy."""
    raw_keys: bool = False
    """Whether each side sends only its public key, and no certificate (RFC 7250)."""
    compress_certificates: bool = False
    """Version 1.3: whether certificates are compressed with zlib (RFC 8879)."""
    decoy_share: bool = False
    """DTLS 1.3 with a cookie: whether the first hello has a small X25519 share, so that the
    large one is sent only once."""
    address_change: bool = False
    """Whether the aircraft reconnects from another address."""
    connection_id_bytes: int = Field(0, ge=0, le=255)
    """The length of the connection ID in the client's records, with which a session outlasts a
    change of address. The server's records carry none. OpenSSL lacks this."""
    early_data: bool = False
    """Version 1.3 with `resume`: whether the aircraft's first message follows its hello at once.
    That message can be replayed. OpenSSL lacks this."""

    @property
    def has_first_contact(self) -> bool:
        """Whether another handshake comes before the one that is measured."""
        return self.reconnect != "none" or self.reuse_kex_key

    @property
    def shortcuts_asked_for(self) -> list[str]:
        fields = ShortcutOptions.model_fields
        return [key for key, field in fields.items() if getattr(self, key) != field.default]
