"""Keywords that carry a session on to another ground station, link or channel."""

from collections.abc import Callable
from typing import Any

from aerorig.bench.link_settings import Link
from aerorig.core.settings import amend
from aerorig.keywords import skips
from aerorig.keywords.context import Context, Keywords, rig_keyword
from aerorig.network.moves import beyond_the_channel
from aerorig.scenarios.handshake import Handshake


class MoveKeywords(Keywords):
    @rig_keyword
    def move_to_link(self, name: str, /, **settings: Any) -> None:
        """Sets up another link, checks that it is up, and carries the session on over it.

        The arguments are those of `Use Link`, but the chosen ``equipment`` and ``conditions`` stay.
        A packet link must carry a message each way.

        The session keeps its keys and its address. The old
        link stays for 20 s, for what is still on it. Check the handshake's figures beforehand.

        | `Complete Handshake` |
        | `Move To Link`       | hf     | rate=300 |
        | `Send Message`       | server | size=70  | within_s=120 |
        """
        handshake = self.context.handshake
        _carry_on(self.context, handshake.move_to, handshake.link_named(name, settings))

    @rig_keyword
    def hand_off(self, /, **settings: Any) -> None:
        """Does `Move To Link` to another ground station of the same link.

        ``settings`` are those in which the new station's link differs. On VHF the aircraft sends
        a handoff request, and on HF it logs on afresh.

        | `Hand Off` | snr_db=20 |
        """
        handshake = self.context.handshake
        _carry_on(self.context, handshake.hand_off, amend(handshake.link, settings, "Hand Off"))

    @rig_keyword
    def change_channel(self, /, **settings: Any) -> None:
        """Changes the noise, fading, offsets, delay or loss under the link, which stays up.

        A packet link can also change its rates, load and jitter.

        | `Change Channel` | snr_db=0 |
        """
        handshake = self.context.handshake
        _change_channel(self.context, handshake, amend(handshake.link, settings, "Change Channel"))


def follow_the_named_link(context: Context) -> None:
    """Have the session catch up with a `Use Link` that came after its handshake."""
    scope = context.scope
    if not (scope.session_is_to_follow and scope.latest):
        return
    scope.session_is_to_follow, handshake = False, scope.latest[0]
    if beyond_the_channel(handshake.link, context.link):
        _carry_on(context, handshake.move_to, context.link)
    elif dict(handshake.link) != dict(context.link):
        _change_channel(context, handshake, context.link)


def _carry_on(context: Context, go: Callable[[Link], str | None], link: Link) -> None:
    context.choose_link(link)
    skips.unless_the_bench_has(context, link.name)
    context.run.use_link(link)
    context.keep_bursts()
    reason = go(link)
    outcome = f"a failure ({reason})" if reason else "a success"
    context.equal(f"The move to the {link.name} link", outcome, "a success", of="link")


def _change_channel(context: Context, handshake: Handshake, link: Link) -> None:
    context.keep_bursts()
    handshake.change_channel(link)
    context.choose_link(link)
