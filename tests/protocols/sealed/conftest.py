import pytest


@pytest.fixture
def supervisor(bench):
    return bench.supervisor("client")
