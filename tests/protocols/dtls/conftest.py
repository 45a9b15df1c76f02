from contextlib import ExitStack

import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.handshake import Handshake
from tests.protocols.dtls.own_stacks import write_bench

LIMIT_S = 120


@pytest.fixture
def own_session(tmp_path):
    """Gives a session on a bench file with these keys and tables."""
    with ExitStack() as benches:

        def prepare(link="packet", profile=None, drop=(), faults=(), limit_s=LIMIT_S, **bench):
            rig = benches.enter_context(Bench(load_bench(write_bench(tmp_path, **bench))))
            settings = Profile().amended(profile or {})
            setup = Configuration(
                rig.file.link.choose(link, {}), settings, 1, frozenset(drop), limit_s, faults=faults
            )
            return Handshake(rig, EventLog(), setup)

        yield prepare
