"""Keywords that check how a handshake was shortened, and what that gave up."""

from collections import Counter
from typing import Literal

from aerorig.events import HandshakeKind, MessageReceived, MessageSent
from aerorig.keywords.context import Keywords, rig_keyword


class ShortcutKeywords(Keywords):
    @rig_keyword
    def handshake_should_have_been(self, kind: HandshakeKind, *shortcuts: str) -> None:
        """The handshake succeeded, and was of this kind, with exactly these shortcuts.

        ``kind`` is ``full``, ``resumed``, ``psk``, or ``none`` for a session that carried on.
        The shortcuts are ``stored session``, ``reused key``, ``decoy share``, ``raw keys``,
        ``compressed certificates``, ``new address``, ``connection ID`` and ``early data``.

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

    @rig_keyword
    def replay_early_data(self, to: Literal["the same server", "a second server"]) -> None:
        """The client's hello and early data are sent again, and meet a new connection.

        ``the same server`` knows that the ticket has been used. ``a second server`` shares its
        ticket keys and stored sessions but not that knowledge, as after a restart from a backup.
        """
        replay = self.context.session.replay_early_data(to_the_same_server=to == "the same server")
        self.context.handshake.run.complete(replay)

    @rig_keyword
    def message_should_have_been_accepted_twice(self, side: Literal["client", "server"]) -> None:
        """That side's application was given a message twice, though its peer sent it once."""
        record = self.context.session.record
        given = Counter(each.data for each in record.of(MessageReceived) if each.side == side)
        sent = Counter(each.data for each in record.of(MessageSent) if each.side != side)
        most = max((given[data] for data, times in sent.items() if times == 1), default=0)
        self.context.equal(f"The most times that the {side} accepted one message", most, 2)
