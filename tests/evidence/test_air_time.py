"""`air_s` means the same in a result, in a bundle and for a sealed message."""

import pytest

from aerorig.evidence.air_time import air_time_s
from aerorig.evidence.derive import load_results
from aerorig.evidence.events import BurstSent
from aerorig.evidence.log import LOG_NAME, read_log
from aerorig.experiments.handshake import measure_handshake


@pytest.mark.parametrize(("link", "settings"), [("hf", {}), ("vhf", {"load": 0.3})])
def test_squitters_and_other_traffic_are_left_out(prepare, link, settings):
    session = prepare(link, settings)
    result = measure_handshake(session)
    bursts = session.record.of(BurstSent)

    assert result.air_s == pytest.approx(result.sending_s + result.resending_s, rel=0.02)
    assert result.air_s < air_time_s(bursts) < 0.9 * sum(b.end_s - b.start_s for b in bursts)


@pytest.mark.xdist_group("bundles")
def test_a_bundle_counts_its_runs_in_the_same_way(smoke):
    (run,) = (each for each in load_results(smoke.folder).handshakes if each.link == "hf")
    bursts = [each for each in read_log(smoke.folder / LOG_NAME) if isinstance(each, BurstSent)]
    own = [b for b in bursts if b.run == run.run and "squitter" not in b.labels[0]]

    assert run.air_s == pytest.approx(sum(b.end_s - b.start_s for b in own), abs=1e-4)
