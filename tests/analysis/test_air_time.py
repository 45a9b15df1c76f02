"""`air_s` means the same in a result, in a bundle and for a sealed message."""

import pytest

from aerorig.analysis.air_time import air_time_s
from aerorig.events import BurstSent


@pytest.mark.parametrize(("link", "settings"), [("hf", {}), ("vhf", {"load": 0.3})])
def test_squitters_and_other_traffic_are_left_out(prepare, link, settings):
    session = prepare(link, settings)
    result = session.measure()
    bursts = session.record.of(BurstSent)

    assert result.air_s == pytest.approx(result.sending_s + result.resending_s, rel=0.02)
    assert result.air_s < air_time_s(bursts) < 0.9 * sum(b.end_s - b.start_s for b in bursts)
