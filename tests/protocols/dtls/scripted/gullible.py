"""`aerorig`, with a stack that checks nothing in the agent's place: the peer, with no script."""

from aerorig.cli.main import main
from aerorig.events import MessageReceived, MessageSent, PeerRead
from aerorig.keywords import trials
from aerorig.protocols.dtls.endpoints.base import Endpoint
from aerorig.protocols.dtls.endpoints.sides import Sides
from aerorig.protocols.dtls.scripted.departures import DATA, Insert
from aerorig.protocols.dtls.scripted.fitting import make_peer
from aerorig.protocols.dtls.scripted.script import Script


class GullibleStack(Endpoint):
    busy, waiting = False, True

    def __init__(self, side, wiring, plan):
        super().__init__(side, wiring)
        self._stack = make_peer(Script(side), plan, seed=1)

    def start(self):
        self._stack.start()
        self._pass_on()

    def send(self, message):
        self._wiring.record.add(MessageSent(side=self.side, data=message))
        self._stack.send_later(Insert(DATA, body=message.hex()))
        self._pass_on()

    def close(self):
        pass

    def _deliver(self, datagram):
        self._stack.receive(datagram)
        self._pass_on()

    def _pass_on(self):
        stack = self._stack
        for each in stack.events:
            if isinstance(each, MessageReceived):
                self._receive(each.data)
            elif isinstance(each, PeerRead) and "ChangeCipherSpec" in each.names:
                stack._enter_12(extended=stack._extends_master_secret)  # As in CVE-2014-0224.
        for each in stack.writer.datagrams:
            self._carry(each.payload, is_message=False)
        stack.events, stack.writer.datagrams = [], []


if __name__ == "__main__":
    Sides._open = lambda self, side: GullibleStack(side, self._wiring, self._stage.plan)
    trials.known_defect = lambda _: None
    main()
