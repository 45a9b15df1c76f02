import tomllib

import pytest

from aerorig.bench.file import load_bench
from aerorig.bench.links import Links
from aerorig.bench.presets import CHOICES, FOLDER
from aerorig.core.errors import UsageError
from aerorig.links.vdl2.layer import Vdl2Layer

choose = Links().choose


def bench_with(tmp_path, text):
    (tmp_path / "bench.toml").write_text(text)
    return load_bench(str(tmp_path / "bench.toml")).link


@pytest.mark.parametrize("name", [name for names in CHOICES.values() for name in names])
def test_each_value_has_a_source_or_is_assumed(name):
    for links, table in tomllib.loads((FOLDER / f"{name}.toml").read_text()).items():
        assert set(links.split()) <= Links.model_fields.keys()
        for entry in table.values():
            assert entry.keys() in ({"value", "source"}, {"value", "assumed"})


def test_the_default_is_deployed_equipment_on_a_quiet_channel():
    link = choose("vhf", {})

    assert link.presets == {"equipment": "deployed", "conditions": "quiet"}
    assert (link.frame_octets, link.transmissions, link.poll, link.t2_s) == (251, 5, False, 0.5)
    assert (link.load, link.snr_db, link.loss, link.overrides) == (0, None, 0, {})


def test_ideal_equipment_has_the_standards_defaults_and_takes_no_time():
    link = choose("vhf", {"equipment": " Ideal"})

    assert link.model_dump(include=set(Vdl2Layer.model_fields)) == Vdl2Layer().model_dump()
    assert link.aircraft_processing_s == link.ground_processing_s == link.ground_delay_s == 0


@pytest.mark.parametrize("name", Links.model_fields)
def test_every_link_has_operational_conditions(name):
    link = choose(name, {"conditions": "operational"})

    assert link.load > 0
    assert link.loss or link.snr_db is not None
    assert (link.is_best_case, link.overrides) == (False, {})


def test_a_benchs_setting_outlasts_a_later_preset(tmp_path):
    links = bench_with(tmp_path, "[link.vhf]\nframe_octets = 251\nload = 0.1")
    link = links.choose("vhf", {"equipment": "ideal", "conditions": "operational"})

    assert (link.frame_octets, link.poll, link.load, link.snr_db) == (251, True, 0.1, 18)
    assert link.overrides == {"frame_octets": 251, "load": 0.1}


def test_a_later_preset_leaves_nothing_of_the_benchs(tmp_path):
    links = bench_with(tmp_path, '[link.hf]\nequipment = "ideal"\nconditions = "operational"')
    presets = {"equipment": "deployed", "conditions": "quiet"}

    assert links.choose("hf", {"load": 0.5}).rate == "adaptive"
    assert links.choose("hf", presets).model_dump() == choose("hf", {}).model_dump()


@pytest.mark.parametrize(
    ("name", "settings", "best_case"),
    [
        ("ldacs", {"rate": 100_000_000}, True),
        ("satellite", {"delay_s": 0}, True),
        ("satellite", {"delay_s": 1}, False),
        ("vhf", {"conditions": "quiet", "load": 0.9}, True),
        ("vhf", {"equipment": "ideal"}, True),
        ("vhf", {"load": 0}, True),
        ("vhf", {"snr_db": 200}, True),
        ("vhf", {"implementation_loss_db": 0}, True),
        ("vhf", {"aircraft_processing_s": 0}, True),
        ("vhf", {"steady_load": False}, True),
        ("vhf", {"t1_extra_s": 0}, True),
        ("hf", {"channel": "awgn"}, True),
        ("satellite", {"loss": 0}, True),
        ("vhf", {"load": 0.5, "snr_db": 17}, False),
        ("vhf", {"poll": True, "connectionless": True}, False),
    ],
)
def test_eased_conditions_are_a_best_case_whatever_their_name(name, settings, best_case):
    assert choose(name, {"conditions": "operational"} | settings).is_best_case == best_case


@pytest.mark.parametrize("given", ["deploid", "operational", True, 3, ["ideal"]])
def test_an_unknown_preset_is_refused_by_name(given):
    with pytest.raises(UsageError, match=r"equipment = .*(deployed, ideal|not true or false)"):
        choose("vhf", {"equipment": given})


def test_a_setting_that_no_preset_names_is_listed_too():
    assert choose("vhf", {"persistence": 1, "window": 4}).overrides == {"persistence": 1}
    assert choose("iridium", {"ground_delay_s": 20}).overrides == {"ground_delay_s": 20}
