from contextlib import ExitStack

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.evidence.log import EventLog
from aerorig.experiments.profile import Profile
from aerorig.experiments.session import Session
from aerorig.experiments.setup import Setup
from tests.experiments.own_stacks import write_bench

LIMIT_S = 120


@pytest.fixture
def own_session(tmp_path):
    """Gives a session on a bench file with these keys and tables."""
    with ExitStack() as benches:

        def prepare(link="packet", profile=None, drop=(), **bench):
            rig = benches.enter_context(Bench(load_bench(write_bench(tmp_path, **bench))))
            settings = Profile().amended(profile or {})
            setup = Setup(rig.file.link.choose(link, {}), settings, 1, frozenset(drop), LIMIT_S)
            return Session(rig, EventLog(), setup)

        yield prepare
