"""A run must not count as a success when the wire says otherwise."""

from dataclasses import replace


def test_another_key_exchange_than_the_one_asked_for(prepare, bench):
    scenario = prepare(kex="P-384")
    stage, kex = scenario.session.stage, bench.certificate_agent.catalogue.find("ML-KEM-768")
    scenario.session.stage = replace(stage, plan=replace(stage.plan, kex=kex))

    assert scenario.measure().error == "the key exchange on the wire is P-384, not ML-KEM-768"


def test_an_agent_that_reports_what_the_wire_does_not_show(prepare, bench, monkeypatch):
    scenario, agent = prepare(kex="P-384"), bench.target("client")
    honest_step = agent.step

    def step(*arguments, **inputs):
        reply = honest_step(*arguments, **inputs)
        if reply.negotiated:
            reply.negotiated.kex = "ML-KEM-768"
        return reply

    monkeypatch.setattr(agent, "step", step)
    result = scenario.measure()

    assert (result.ok, result.kex) == (False, "P-384")
    assert result.error.startswith("the client reports")


def test_a_handshake_after_which_data_does_not_decrypt(prepare):
    scenario = prepare()
    deliver = scenario.session.path.receivers["server"]

    def spoil_once_established(datagram):
        established = scenario.session.endpoints["server"].state == "established"
        deliver(datagram[:-1] + bytes([datagram[-1] ^ 1]) if established else datagram)

    scenario.session.path.receivers["server"] = spoil_once_established
    result = scenario.measure()

    assert result.error == "application data from the client did not reach the server"
    assert result.link_s is None
