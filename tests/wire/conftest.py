import pytest

from tests.wire.agent_traffic import Agent, start_agent


@pytest.fixture(scope="session")
def agent():
    with start_agent() as process:
        yield Agent(process)
