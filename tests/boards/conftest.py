from contextlib import closing

import pytest

from tests.boards.console import Console
from tests.boards.machine import PASSWORD, Machine
from tests.boards.sshd import Sshd


@pytest.fixture
def machine(request, tmp_path, monkeypatch):
    monkeypatch.setenv("BOARD_PASSWORD", PASSWORD)
    return Machine(tmp_path / "board", lacking=getattr(request, "param", ()))


@pytest.fixture
def console(machine):
    with closing(Console(machine)) as console:
        yield console


@pytest.fixture
def sshd(machine):
    with closing(Sshd(machine)) as sshd:
        yield sshd


@pytest.fixture(params=["console", "sshd"])
def access(request):
    """Each way into a board."""
    return request.getfixturevalue(request.param)
