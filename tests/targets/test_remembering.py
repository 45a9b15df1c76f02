from contextlib import closing

import pytest

from aerorig.targets.agent import Agent
from aerorig.targets.caller import RefusedError
from aerorig.targets.local import LocalTransport
from aerorig.targets.remembering import RememberingAgent


class Counting(LocalTransport):
    exchanges = 0

    def exchange(self, request, timeout_s):
        self.exchanges += 1
        return super().exchange(request, timeout_s)


@pytest.fixture
def plain():
    with closing(Agent("plain", LocalTransport())) as agent:
        yield agent


@pytest.fixture
def remembering():
    with closing(RememberingAgent("remembering", Counting())) as agent:
        yield agent


def issue(agent, subject, algorithm="ECDSA-P256"):
    dates = {"not_before": 0, "not_after": 2}
    return agent.issue(algorithm=algorithm, subject=subject, issuer=None, **dates)


def issue_all(agent, seed, subjects):
    agent.reset(seed)
    return [issue(agent, subject) for subject in subjects]


def open_client(agent, **changes):
    fields = {"role": "client", "dtls": "1.3", "kex": ["X25519"], "signatures": ["ECDSA-P256"]}
    agent.open("a", **fields | {"verify_peer": False, "mtu": 1200, "unix_time": 1} | changes)


def test_the_same_commands_are_not_sent_again(remembering):
    first = issue_all(remembering, 1, "ab")
    assert issue_all(remembering, 1, "ab") == first
    assert remembering.transport.exchanges == 3


@pytest.mark.parametrize(
    "rounds",
    [
        [(1, "ab"), (2, "ab"), (1, "ab")],
        [(1, "ab"), (1, "ac"), (1, "ab")],
        [(1, "abc"), (1, "a"), (1, "abcd"), (1, "")],
        [(1, "a" * 70), (1, "a" * 71)],
    ],
)
def test_every_reply_is_that_of_an_agent_which_remembers_nothing(plain, remembering, rounds):
    for seed, subjects in rounds:
        assert issue_all(remembering, seed, subjects) == issue_all(plain, seed, subjects)


def test_keys_without_a_seed_are_always_new(remembering):
    assert issue_all(remembering, None, "a") != issue_all(remembering, None, "a")


def test_an_endpoint_whose_opening_was_remembered_can_be_stepped(plain, remembering):
    def hello(agent):
        agent.reset(1)
        open_client(agent)
        return agent.step("a", 0).datagrams

    remembering.reset(1)
    open_client(remembering)
    issue(remembering, "later")
    assert hello(remembering) == hello(remembering) == hello(plain)


def test_a_refusal_is_given_again(remembering):
    for _ in range(2):
        issue_all(remembering, 1, "a")
        with pytest.raises(RefusedError, match="no-such"):
            issue(remembering, "b", "no-such")


def test_a_refused_endpoint_draws_no_randomness_whatever_was_opened_before(plain):
    expected = issue_all(plain, 1, "a")
    open_client(plain, trust=[expected[0].certificate])
    plain.reset(1)
    with pytest.raises(RefusedError, match="not a PEM certificate"):
        open_client(plain, trust=["damaged"])
    assert [issue(plain, "a")] == expected
