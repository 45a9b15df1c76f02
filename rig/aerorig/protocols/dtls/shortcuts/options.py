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
    first_contact_link: str | None = None
    stored_sessions: bool = False
    psk: bool = False
    fresh_kex: bool | None = None
    """None is true wherever the DTLS version allows it."""
    reuse_kex_key: bool = False
    raw_keys: bool = False
    compress_certificates: bool = False
    decoy_share: bool = False
    address_change: bool = False
    connection_id_bytes: int = Field(0, ge=0, le=255)
    """Of the ID in the client's records. The server's address is fixed, so its own carry none."""
    early_data: bool = False

    @property
    def has_first_contact(self) -> bool:
        """Whether another handshake comes before the one that is measured."""
        return self.reconnect != "none" or self.reuse_kex_key

    @property
    def shortcuts_asked_for(self) -> list[str]:
        fields = ShortcutOptions.model_fields
        return [key for key, field in fields.items() if getattr(self, key) != field.default]
