from contextlib import ExitStack
from functools import partial

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from tests.protocols.dtls.own_stacks import write_bench
from tests.protocols.tls.running import shake_hands


@pytest.fixture
def tls(bench):
    """Between two agents, on a packet link."""
    return partial(shake_hands, bench)


@pytest.fixture
def own_bench(tmp_path):
    """Gives a bench with these keys and tables."""
    with ExitStack() as benches:
        yield lambda **keys: benches.enter_context(Bench(load_bench(write_bench(tmp_path, **keys))))
