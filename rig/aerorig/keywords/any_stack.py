"""Keywords with which one test suits the agent, and any stack of a user's."""

import itertools
from typing import Any, Literal

from robot.api import logger
from robot.libraries.BuiltIn import BuiltIn
from robot.utils import DotDict

from aerorig.analysis.picks import NEW, Pick, holds
from aerorig.core.ids import SIDES, Side
from aerorig.keywords import skips
from aerorig.keywords.context import rig_keyword
from aerorig.keywords.handshakes import HandshakeKeywords
from aerorig.protocols.dtls import own_stack

_MESSAGES_OF = {
    "tickets": ("NewSessionTicket",),
    "cookies": ("HelloVerifyRequest", "HelloRetryRequest"),
}


class AnyStackKeywords(HandshakeKeywords):
    @rig_keyword
    def prefer_DTLS(self, /, **settings: Any) -> dict[str, Any]:
        """Does `Configure DTLS` as far as your own stack allows, for settings beside the point.

        A setting that can't reach the stack applies to the agent alone. In place of an algorithm
        that the bench doesn't list, it takes a listed one that is as post-quantum, or else the
        bench's default. Returns the ``dtls``, ``kex``, ``cert`` and ``mutual`` now in force.

        | `Prefer DTLS` | kex=X25519MLKEM768 | cert=ML-DSA-65 | mtu=256 |
        """
        context, scope = self.context, self.context.scope
        agent = context.bench.certificate_agent
        context.choose_profile(
            own_stack.with_preferences(scope.profile, settings, context.file, agent)
        )
        scope.unused = scope.unused.with_profile(settings)
        scope.preferred |= own_stack.SHARED_WITH_THE_AGENT.intersection(settings)
        used: dict[str, Any] = DotDict(
            context.profile.model_dump(include={"dtls", "kex", "cert", "mutual"})
        )
        logger.info(f"In force: {used}")
        return used

    @rig_keyword
    def algorithms_to_try(self, key: Literal["kex", "cert"], *for_the_agent: str) -> list[str]:
        """Returns the ``kex`` or ``cert`` list of your own stack, for the DTLS version in force.

        On a bench without one, it returns the algorithms that follow. A DTLS 1.2 server can't be
        held to a key exchange that it lists after each certificate's curve, so that is left out.
        """
        context = self.context
        if not context.file.own_stacks:
            return list(for_the_agent)
        agent, dtls = context.bench.certificate_agent, context.profile.dtls
        return [
            each.name
            for each in own_stack.algorithms(context.file, agent, key, dtls)
            if key == "cert" or own_stack.certificates_for(each.name, context.file, agent, dtls)
        ]

    @rig_keyword
    def is_own_stack(self, side: Literal["client", "server", "either"]) -> bool:
        """Returns whether that side, or ``either``, is your own stack and not the agent."""
        return any(side in (each, "either") for each in self.context.file.own_stacks)

    @rig_keyword
    def only_for_the_agent(
        self, side: Literal["client", "server", "both"], name: str, /, *arguments: str
    ) -> None:
        """Runs a keyword if that side, or ``both``, is the agent: a check of OpenSSL's own habits.

        | `Only For The Agent` | server | `State Should Be` | server | failed | cookie mismatch |
        """
        if self.is_own_stack("either" if side == "both" else side):
            logger.info(f"{name} is left out, since no standard holds another stack to it")
        else:
            BuiltIn().run_keyword(name, *arguments)

    @rig_keyword
    def skip_unless_own_stack_uses(self, feature: Literal["tickets", "cookies"]) -> None:
        """Completes a handshake with your own stack, and skips the test if it had none of these.

        List the feature under ``lacks`` in the bench file, and tests about it don't apply.
        """
        context = self.context
        if not context.file.own_stacks or context.run.dry:
            return
        self.complete_handshake()
        context.outcome.set_up = None
        context.handshake.run.complete(context.session.settle())
        dtls = context.session.dtls
        used = any(dtls.picked(Pick(name)) for name in _MESSAGES_OF[feature])
        if not used or (feature == "cookies" and not dtls.wire.shortcuts.cookie):
            skips.skip(
                context,
                f'the handshake had no {feature}; if your stack has none, put "{feature}" among '
                "what the bench lacks",
            )

    @rig_keyword
    def own_server_started_over(self) -> bool:
        """Returns whether your server took a late hello, with its cookie, for a client's restart.

        RFC 6347, 4.2.8, lets it give up its session then. The log gets a warning of it.
        """
        dtls = self.context.session.dtls
        if "server" not in dtls.own_stacks or not dtls.wire.shortcuts.cookie:
            return False
        sent = [reading for each, reading in dtls.datagrams if each.sender == "server"]
        since_done = itertools.dropwhile(lambda reading: not holds(reading, "Finished"), sent)
        again = dtls.wire.dtls == "1.2" and any(holds(each, "ServerHello") for each in since_done)
        if again:
            logger.warn("A late copy of the client's hello made the server give up its session.")
        return again

    @rig_keyword
    def datagrams_of_the_handshake(self) -> list[dict[str, Any]]:
        """Returns a pick for each datagram of the latest handshake, leaving out its resends.

        | ${picks} =      | `Datagrams Of The Handshake` |
        | `Lose Datagram` | &{picks}[0]                  |
        """
        self.context.handshake.run.complete(self.context.session.settle())
        dtls = self.context.session.dtls
        picks: list[dict[str, Any]] = [
            {"message": NEW, "sender": side, "number": number}
            for side in SIDES
            for number, _ in dtls.picked(Pick(NEW, side, frozenset()))
        ]
        # Other ACKs come only when a timer happens to expire.
        answered: dict[Side, str] = {"server": "Finished", "client": "NewSessionTicket"}
        for side, message in answered.items():
            if not dtls.lacks_keys and dtls.picked(Pick("ACK", side, after=message)):
                picks.append({"message": "ACK", "sender": side, "after": message})
        return picks
