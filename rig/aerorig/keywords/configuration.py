"""Keywords that say what the next handshake will be."""

from dataclasses import replace
from typing import Any

from aerorig.core.errors import UsageError
from aerorig.keywords.context import Keywords, rig_keyword
from aerorig.keywords.loose_ends import give_up_untried_faults
from aerorig.keywords.unused_settings import refuse_to_discard
from aerorig.protocols.dtls.configuration import datagram_numbers
from aerorig.protocols.dtls.profile import find_profile, load_profile

_DROP = "drop datagram"


class ConfigurationKeywords(Keywords):
    @rig_keyword
    def use_link(self, name: str, /, **settings: Any) -> None:
        """Chooses the link, such as ``vhf``, ``hf`` or ``satellite``. The default is ``vhf``.

        ``settings`` are those of a bench file's ``[link.NAME]`` table, and override them. They
        replace those of an earlier `Use Link`. Losing one that was never used is an input error.

        If the test has a session and goes on to send a message, that session moves to the new link
        first, as with `Change Channel` or `Move To Link`. Its handshake's figures stay those of the
        old link.

        | `Use Link` | vhf | snr_db=17 | headers=compressed |
        | `Use Link` | hf  | rate=1200 | channel=ccir-poor  | snr_db=15 |
        """
        scope, link = self.context.scope, self.context.bench.file.link.choose(name, settings)
        if scope.link and scope.link.name == link.name:
            refuse_to_discard("Use Link", scope.unused.link.difference(settings), scope.link, link)
        self.context.choose_link(link)
        scope.unused = replace(scope.unused, link=frozenset(settings))
        scope.session_is_to_follow = scope.latest is not None

    @rig_keyword
    def use_profile(self, name: str, /, **settings: Any) -> None:
        """Replaces all DTLS settings with a shipped profile, or a profile file.

        ``settings`` override the profile's, as in `Configure DTLS`. Put this step first: losing a
        setting that was never used is an input error.

        | `Use Profile` | hamel2023 | kex=Kyber512 |
        """
        scope, before = self.context.scope, self.context.scope.profile
        self.context.choose_profile(load_profile(name).amended(settings))
        lost = scope.unused.profile.difference(settings)
        refuse_to_discard("Use Profile", lost, before, scope.profile)
        scope.unused = replace(scope.unused, profile=frozenset(settings))
        self.context.run.keep("profile", find_profile(name))

    @rig_keyword
    def configure_DTLS(self, /, **settings: Any) -> None:
        """Changes DTLS settings. They are the keys of a profile, and ``mtu`` for both sides.

        | `Configure DTLS` | dtls=1.3    | kex=ML-KEM-768 | cert=ML-DSA-65 | mutual=true |
        | `Configure DTLS` | timer=stock |
        """
        if self.context.scope.profile.protocol == "tls" and "protocol" not in settings:
            raise UsageError("the settings so far are TLS; use `Configure TLS`, or protocol=dtls")
        self._configure(**settings)

    @rig_keyword
    def configure_TLS(self, /, **settings: Any) -> None:
        """Makes the next handshakes TLS over TCP, in real time, and changes their settings.

        They are those of `Configure DTLS`, with ``tls`` for the version, and TCP's ``ip_mtu``,
        ``initial_window`` and ``congestion_control``. Keywords for datagrams and faults, and
        the scripted peer, are for DTLS alone: under TLS they are input errors.

        | `Configure TLS` | tls=1.3 | kex=ML-KEM-768 | cert=ML-DSA-65 | initial_window=4 |
        """
        self._configure(**{"protocol": "tls"} | settings)

    def _configure(self, /, **settings: Any) -> None:
        self.context.choose_profile(self.context.scope.profile.amended(settings))
        self.context.scope.unused = self.context.scope.unused.with_profile(settings)

    @rig_keyword
    def start_server(
        self,
        certificate: str | None = None,
        issuer: str | None = None,
        mtu: int | None = None,
        *,
        flaw: str | None = None,
        dtls: str | None = None,
        kex: str | None = None,
    ) -> None:
        """Sets up the server for the next handshake. What isn't given stays as it is.

        ``certificate`` is a signature algorithm. ``issuer`` is ``trusted``, or ``untrusted`` for
        a certificate from an authority that the client doesn't know.

        ``flaw`` spoils the certificate: ``expired``, ``not-yet-valid``, ``revoked``,
        ``wrong-name``, ``forged``, ``expired-authority``, ``revoked-authority``,
        ``wrong-purpose``, ``wrong-key-usage``, ``issued-by-a-leaf``, or ``none``.
        ``dtls`` and ``kex`` are what this side offers, in place of the policy that
        `Configure DTLS` sets for both. ``kex`` may list several, with commas.
        """
        self._configure(cert=certificate, **_of("server", issuer, mtu, flaw, dtls, kex))

    @rig_keyword
    def start_client(
        self,
        certificate: str | None = None,
        issuer: str | None = None,
        mtu: int | None = None,
        *,
        flaw: str | None = None,
        dtls: str | None = None,
        kex: str | None = None,
    ) -> None:
        """Sets up the client as `Start Server` does the server.

        A ``certificate``, an ``issuer`` or a ``flaw`` turns mutual authentication on. The flaw
        ``missing`` leaves the client without a certificate.
        """
        mutual = True if certificate or issuer or flaw else None
        own = _of("client", issuer, mtu, flaw, dtls, kex)
        self._configure(mutual=mutual, client_cert=certificate, **own)

    @rig_keyword
    def drop_datagrams(self, *numbers: str) -> None:
        """Loses those handshake datagrams above the link layer, so that DTLS has to recover.

        They are counted from 1 in the order sent by either side, resends included. The test fails
        if the handshake has too few.
        """
        scope = self.context.scope
        scope.drop = datagram_numbers(" ".join(map(str, numbers)))
        if any(what.startswith(_DROP) for what in scope.untried):
            give_up_untried_faults(self.context)
        scope.untried += (f"{_DROP} {number}" for number in sorted(scope.drop))


def _of(side: str, *values: object) -> dict[str, object]:
    keys = ("issuer", "mtu", "flaw", "dtls", "kex")
    return {f"{side}_{key}": value for key, value in zip(keys, values, strict=True)}
