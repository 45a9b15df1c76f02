import pytest
from pydantic import ValidationError

from aerorig.links.vdl2.layer import Vdl2Layer


def test_default_timers():
    layer = Vdl2Layer()
    assert layer.td99_s == pytest.approx(0.6075)
    assert layer.t1_s(resends=0, draw=0) == pytest.approx(2.215)
    assert layer.t1_s(resends=0, draw=1) == pytest.approx(3.095875)
    assert layer.t1_s(resends=2, draw=1) == pytest.approx(2.215 + 0.880875 * 1.7**2)
    assert layer.t1_s(resends=9, draw=1) == pytest.approx(17.215)
    assert layer.t3_s(resends=0, draw=0) == pytest.approx(7.215)


def test_t1_grows_with_the_load():
    assert Vdl2Layer(load=0.5).t1_s(resends=0, draw=0) == pytest.approx(3.43)


@pytest.mark.parametrize(
    "setting", [{"window": 5}, {"load": 1}, {"t2_s": "nan"}, {"persistence": 0}, {"windw": 2}]
)
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises(ValidationError) as refusal:
        Vdl2Layer(**setting)
    assert refusal.value.errors()[0]["loc"] == tuple(setting)


def test_a_t1_that_cannot_wait_for_the_acknowledgement_is_refused():
    with pytest.raises(ValidationError, match="raise t1_min_s, or lower t2_s"):
        Vdl2Layer(poll=False, t2_s=5)
