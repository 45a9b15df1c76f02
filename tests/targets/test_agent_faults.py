import pytest

from aerorig.core.errors import BenchError
from aerorig.targets import caller
from aerorig.targets.agent import Agent
from aerorig.targets.local import LocalTransport


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("read line; echo 'bad opcode' >&2; kill -ILL $$", "signal SIGILL: bad opcode"),
        ("exit 7", "exit code 7"),
        ("read line; echo 'login:'; read line", "did not answer `hello` in version 1"),
        ("""read line; echo '{"v":2,"id":1,"result":{}}'; read line""", "in version 1"),
        ("read line; read line", "no answer in 1 s"),
    ],
)
def test_a_broken_agent_is_a_bench_fault_with_its_cause(tmp_path, monkeypatch, script, cause):
    monkeypatch.setattr(caller, "REPLY_TIMEOUT_S", 1)
    program = tmp_path / "agent"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    agent = Agent("the client", LocalTransport(program))

    with pytest.raises(BenchError, match=f"the client.*{cause}"):
        agent.describe()
    agent.close()


def test_a_missing_agent_names_the_command_that_builds_it(tmp_path):
    with pytest.raises(BenchError, match="make setup"):
        LocalTransport(tmp_path / "absent")
