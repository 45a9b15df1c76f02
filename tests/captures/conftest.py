from functools import partial
from types import SimpleNamespace

import pytest

from tests.wire.agent_traffic import Agent, start_agent


@pytest.fixture(scope="session")
def agent():
    """Left to itself, the agent would offer signatures that the default policy doesn't have."""
    with start_agent() as process:
        yield SimpleNamespace(
            handshake=partial(Agent(process).handshake, signatures=["ECDSA-P256"])
        )
