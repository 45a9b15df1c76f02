from aerorig.api.bench import ScriptedBench
from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.events.log import EventLog
from aerorig.targets import rate_limit
from aerorig.targets.rate_limit import RateLimit
from tests.protocols.dtls.own_stacks import S_SERVER, write_bench


def admitted(limit, now_s, offered):
    return sum(limit.admits(now_s) for _ in range(offered))


def test_a_flight_passes_at_once_and_a_flood_at_the_stated_rate():
    limit = RateLimit()

    assert admitted(limit, 3600, 25_000) == 20_000
    assert admitted(limit, 3601, 25_000) == 2_000


def test_a_stack_past_the_limit_has_failed(tmp_path, monkeypatch):
    monkeypatch.setattr(rate_limit, "LARGEST_FLIGHT_DATAGRAMS", 1)
    monkeypatch.setattr(rate_limit, "MOST_DATAGRAMS_PER_S", 0)
    file = load_bench(write_bench(tmp_path, server={"command": S_SERVER, "dtls": "1.2"}))

    with Bench(file) as bench:
        result = ScriptedBench(bench, EventLog(), 1).handshake("packet")

    assert result.error.startswith("server: sent over the limit of")
