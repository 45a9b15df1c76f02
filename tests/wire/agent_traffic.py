"""Real handshakes between two endpoints of the agent."""

import json
import subprocess
import sysconfig
from base64 import b64decode, b64encode
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from aerorig.wire.names import PEER, SENDERS
from aerorig.wire.session import Datagram, read_session

AGENT = Path(sysconfig.get_path("scripts")) / "aerorig-agent"
UNIX_TIME = 1_800_000_000
DATA = {"client": [b"REQUEST CLIMB"], "server": [b"CLIMB TO FL350"]}


@dataclass
class Traffic:
    datagrams: list = field(default_factory=list)
    keylog: list = field(default_factory=list)
    certificates: dict = field(default_factory=dict)
    """Each side's PEM."""
    resends: list = field(default_factory=list)
    """Indices of the datagrams that a timer's expiry brought."""

    def read(self):
        return read_session(self.datagrams, self.keylog)


class Agent:
    def __init__(self, process):
        self._process = process

    def call(self, command, **fields):
        request = json.dumps({"v": 1, "id": 1, "cmd": command, **fields})
        print(request, file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline())
        assert "error" not in reply, reply
        return reply["result"]

    def issue(self, algorithm, subject, issuer=None):
        return self.call(
            "issue",
            algorithm=algorithm,
            subject=subject,
            issuer=issuer and {"certificate": issuer["certificate"], "key": issuer["key"]},
            ca=issuer is None,
            not_before=UNIX_TIME - 1000,
            not_after=UNIX_TIME + 100_000,
            minimal=False,
        )

    def handshake(
        self, dtls, *, cert="ECDSA-P256", mutual=False, trusted=True, drop=(), seed=7, **options
    ):
        """`options` go to both endpoints; `client` and `server` hold those of one side."""
        self.call("reset", seed=f"{seed:02x}" * 32)
        traffic, root = Traffic(), self.issue(cert, "root")
        trust = root if trusted else self.issue(cert, "stranger")
        own = {side: options.pop(side, {}) for side in SENDERS}
        for side in SENDERS:
            leaf = self.issue(cert, side, root) if mutual or side == "server" else None
            traffic.certificates[side] = [leaf["certificate"]] if leaf else []
            settings = {
                "kex": ["X25519"],
                "signatures": None,
                "cipher_suite": None,
                "chain": traffic.certificates[side],
                "key": leaf and leaf["key"],
                "trust": [trust["certificate"]],
                "verify_peer": mutual or side == "client",
                "peer_name": None,
                "mtu": 1200,
                "cookie": False,
                "tickets": 0,
                # The client's runs out first, as it does on a link with any delay.
                "timer_s": 10 if side == "client" else 11,
                "unix_time": UNIX_TIME,
                "measure_memory": False,
            }
            self.call("open", endpoint=side, role=side, dtls=dtls, **settings | options | own[side])
        _Exchange(self, traffic, drop).run()
        return traffic


class _Exchange:
    def __init__(self, agent, traffic, drop):
        self._agent, self._traffic, self._drop = agent, traffic, drop
        self._now_us, self._in_flight, self._last = 0, deque(), {}

    def run(self):
        for side in SENDERS:
            self._step(side)
        self._drain()
        while due := [(r["deadline_us"], s) for s, r in self._last.items() if r["deadline_us"]]:
            if self._states() & {"failed", "closed"}:
                return
            self._now_us, side = min(due)
            self._step(side)
            self._drain()
        if self._states() == {"established"}:
            self._drop = ()
            for side in SENDERS:
                self._step(side, send=b64encode(DATA[side][0]).decode())
                self._drain()

    def _states(self):
        return {reply["state"] for reply in self._last.values()}

    def _drain(self):
        while self._in_flight:
            self._step(self._in_flight[0][0], datagram=self._in_flight.popleft()[1])

    def _step(self, side, **inputs):
        reply = self._agent.call("step", endpoint=side, now_us=self._now_us, **inputs)
        self._last[side] = reply
        self._traffic.keylog += reply["keylog"]
        for payload in reply["datagrams"]:
            index = len(self._traffic.datagrams)
            self._traffic.datagrams.append(Datagram(side, b64decode(payload)))
            if reply["timer_expired"]:
                self._traffic.resends.append(index)
            if index not in self._drop:
                self._in_flight.append((PEER[side], payload))


def start_agent():
    return subprocess.Popen([AGENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
