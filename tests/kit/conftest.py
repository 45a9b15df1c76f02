import pytest

from tests.kit import guide
from tests.kit.bugs import seeded_source
from tests.protocols.dtls.own_stacks import write_bench


@pytest.fixture(scope="session")
def port(tmp_path_factory):
    """The porting guide's program."""
    return str(guide.build(tmp_path_factory.mktemp("port")))


@pytest.fixture(scope="session")
def seeded_port(tmp_path_factory):
    return str(guide.build(tmp_path_factory.mktemp("seeded"), seeded_source()))


@pytest.fixture
def kit_bench(tmp_path, seeded_port):
    """Writes a bench file with that port on one side. With no bug it is the guide's."""

    def kit_bench(bug="", side="client", **table):
        reached = {} if "console" in table else {"command": seeded_port}
        return write_bench(tmp_path, **{side: {"kind": "kit", "options": bug, **reached, **table}})

    return kit_bench
