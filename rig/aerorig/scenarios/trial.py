"""Trials of one stack by the scripted peer. All have the same certificates and settings."""

import secrets
from collections import Counter
from dataclasses import replace
from typing import Any, Literal

from aerorig.bench.bench import Bench
from aerorig.core.errors import BenchError
from aerorig.core.ids import Side, other
from aerorig.core.seeds import derive_seed
from aerorig.events.log import EventLog
from aerorig.events.records import SessionRecord
from aerorig.network.run import Run
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.scripted.fitting import make_peer
from aerorig.protocols.dtls.scripted.peer import Peer
from aerorig.protocols.dtls.scripted.script import Script
from aerorig.protocols.dtls.scripted.session import TrialSession, Waits
from aerorig.protocols.dtls.shortcuts.stages import plan_stages

Patience = Literal["full", "refusal", "mutation"]
"""What a trial waits for: a stack's recovery, proof of its silence, or only its first reaction."""

_KEX_OF_DTLS_12 = "P-384"
_PAST_ANY_TIMER_S = 130.0
"""Twice the 60 s at which RFC 9147, 5.8.2, lets a retransmission timer stop growing."""
_LEAST_SILENCE_S = {"refusal": 2.0, "mutation": 0.1}
_LEAST_ANSWER_S = {"full": 0.2, "refusal": 0.2, "mutation": 0.05}
_CONTROLS_OF_SILENCE, _CONTROLS_OF_ANSWER = 10, 3
_PEER = {"runs_on": "local", "program": "the rig's scripted peer", "sha256": None}


class Trials:
    session: TrialSession
    """The latest."""

    def __init__(self, bench: Bench, log: EventLog, configuration: Configuration) -> None:
        """Whatever is refused is refused here, before anything is sent."""
        profile = configuration.profile
        if profile.dtls == "1.2" and not bench.file.own_stacks:
            # A KEM in DTLS 1.2 is the agent's private format, of which no RFC speaks.
            kex = None if "kex" in profile.model_fields_set else _KEX_OF_DTLS_12
            configuration = replace(configuration, profile=profile.amended({"kex": kex}))
        self._bench, self._log = bench, log
        self.stage = plan_stages(bench, configuration, log)
        self._played: Counter[str] = Counter()
        self.control: TrialSession | None = None
        """The latest in which the peer kept to the protocol, and the stack carried data."""

    @property
    def record(self) -> SessionRecord:
        return self.session.record

    @property
    def may_have_hung(self) -> bool:
        """Whether a stack at an address has stopped working, which only a new control can tell."""
        result = self.session.result
        stack = self._bench.file.black_boxes.get(result.stack)
        return bool(stack and not stack.command and not result.carried_on)

    def run(
        self, script: Script, patience: Patience = "full", *, unseeded: bool = False
    ) -> TrialSession:
        """With `unseeded`, the agent draws its keys as in service, and the peer's never change."""
        chosen, bench = self.stage.configuration, self._bench
        # A script gets the same keys wherever it comes, so that a finding can be replayed alone.
        self._played[words := "; ".join(map(str, script.departures))] += 1
        chosen = replace(chosen, seed=derive_seed(chosen.seed, words, self._played[words]))
        peer = make_peer(script, self.stage.plan, chosen.key_seed("peer") or secrets.randbits(256))
        peer = self.constant_peer(script) if unseeded else peer
        run = Run(bench, self._log, chosen.seed, chosen.link, described=self._describe(script.side))
        stack = other(script.side)
        waits = self._waits(stack, patience, live=run.live)
        link = run.add_link(chosen.link)
        session = TrialSession(
            run, link, self.stage, peer, waits, None if unseeded else chosen.key_seed(stack)
        )
        self.session = session
        run.complete(session.open())
        if not script.departures and session.result.carried_on:
            self.control = session
        return session

    def stopped_answering(self, script: Script) -> str | None:
        """Run the script's control again, and say how the stack failed if it did."""
        try:
            result = self.run(script.control).result
        except BenchError as error:
            return f"it no longer answers: {error}"
        return result.crash or (
            None if result.carried_on else "it hung: a sound handshake now fails"
        )

    def constant_peer(self, script: Script) -> Peer:
        return make_peer(script, self.stage.plan, self.stage.configuration.seed)

    def _waits(self, stack: Side, patience: Patience, *, live: bool) -> Waits:
        """Real time is short, so there a refusal is held to what the control took."""
        patience_s = self._bench.file.target(stack).patience_s
        control_s = self.control.duration_s if self.control else 0.0
        answer_s = min(patience_s, max(_LEAST_ANSWER_S[patience], _CONTROLS_OF_ANSWER * control_s))
        if patience == "full":
            silence_s = patience_s if live else max(patience_s, _PAST_ANY_TIMER_S)
        elif (live or patience == "mutation") and self.control:
            silence_s = max(_LEAST_SILENCE_S[patience], _CONTROLS_OF_SILENCE * control_s)
            silence_s = min(patience_s, silence_s)
        else:
            silence_s = patience_s
        return Waits(silence_s, answer_s, patience_s)

    def _describe(self, peer: Side) -> dict[str, Any]:
        stack = other(peer)
        targets = {stack: self._bench.describe_target(stack), peer: _PEER}
        return self._bench.describe(with_targets=False) | targets
