"""Keywords that check how a handshake was shortened, and what that gave up."""

from typing import Literal

from aerorig.events import HandshakeKind
from aerorig.keywords.context import Keywords, rig_keyword


class ShortcutKeywords(Keywords):
    @rig_keyword
    def handshake_should_have_been(self, kind: HandshakeKind, *shortcuts: str) -> None:
        """The handshake succeeded, and was of this kind, with exactly these shortcuts.

        ``kind`` is ``full``, ``resumed``, ``psk``, or ``none`` for a session that carried on.
        The shortcuts are ``stored session``, ``reused key``, ``decoy share``, ``raw keys`` and
        ``compressed certificates``.

        | `Configure DTLS`             | reconnect=resume | stored_sessions=true |
        | `Complete Handshake`         |
        | `Handshake Should Have Been` | resumed          | stored session       |
        """
        result = self.context.result
        seen, wanted = [result.handshake, *sorted(result.shortcuts)], [kind, *sorted(shortcuts)]
        if not result.ok:
            seen = [f"a failure ({result.error})"]
        self.context.equal("The kind of handshake", seen, wanted)

    @rig_keyword
    def forward_secrecy_should_be(self, wanted: bool) -> None:
        """The handshake succeeded, and did or didn't make its keys by a fresh key exchange."""
        seen = self.context.result.forward_secrecy
        self.context.equal("Forward secrecy", seen, wanted)

    @rig_keyword
    def authentication_should_be(self, side: Literal["client", "server"], wanted: str) -> None:
        """The handshake succeeded, and that side proved itself in this way.

        | `Authentication Should Be` | server | Falcon-512 raw key |
        | `Authentication Should Be` | client | pre-shared key     |
        """
        self.context.checks.equal(f"{side}_authentication", wanted, f"The {side}'s authentication")
