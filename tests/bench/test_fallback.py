"""What each link runs on, given what is attached."""

import tomllib
from contextlib import closing, contextmanager
from unittest import mock

import pytest

from aerorig.bench import usb
from aerorig.bench.file import load_bench
from aerorig.bench.radios import Radios
from aerorig.bench.template import bench_text, usable
from aerorig.core.errors import BenchError, UsageError
from tests.usrp.benches import B210S, virtual, write_bench
from tests.usrp.isolation import isolated


def radios(bench, require_hardware=False):
    return closing(Radios(load_bench(bench), require_hardware))


def usb_devices(folder, *identities):
    for number, identity in enumerate(identities):
        (device := folder / f"usb/1-{number}").mkdir(parents=True)
        for name, value in zip(("idVendor", "idProduct"), identity.split(":"), strict=True):
            (device / name).write_text(f"{value}\n")
    return mock.patch.object(usb, "DEVICES", folder / "usb")


@contextmanager
def uhd_finds(*serials):
    """Stands in for B210s that answer UHD's search."""

    def find(_, arguments):
        wanted = [each for each in serials if "serial=" not in arguments or each in arguments]
        return [{"type": "b200", "serial": each, "product": "B210"} for each in wanted]

    with mock.patch("aeromodem.usrp.process.RadioProcess.find", find):
        yield


@pytest.mark.parametrize(
    ("bench", "link", "words"),
    [
        (None, "vhf", "names no VHF radios"),
        ("two-b210", "vhf", "are not attached"),
        ("two-b210", "hf", "names no HF radios"),
        ("two-n210", "hf", "are not attached"),
    ],
)
@isolated
def test_without_radios_a_link_falls_back_unless_hardware_is_required(tmp_path, bench, link, words):
    with usb_devices(tmp_path):
        with radios(bench) as found:
            assert found.mode(link) == "loopback"
            [notice] = found.announce(link)
            assert words in notice
            assert notice.endswith("running in loopback, a simulation")
        with radios(bench, True) as found, pytest.raises(BenchError, match=f"required.*{words}"):
            found.announce(link)


@pytest.mark.parametrize(
    "where",
    [
        {"before": "fallback = false"},
        {"after": "fallback = false"},
        {"after": "fallback = { ground = false }"},
    ],
    ids=str,
)
@isolated
def test_a_bench_can_forbid_the_fallback(tmp_path, where):
    bench = write_bench(tmp_path, B210S, **where)
    with (
        usb_devices(tmp_path),
        radios(bench) as found,
        pytest.raises(BenchError, match="fallback = false"),
    ):
        found.announce()


@isolated
def test_a_search_that_finds_no_usrp_falls_back(tmp_path):
    table = B210S | {"aircraft": "", "ground": "serial=NOBODY2", "search": True}
    with usb_devices(tmp_path), radios(write_bench(tmp_path, table)) as found:
        assert found.mode("vhf") == "loopback"


@isolated
def test_half_a_pair_is_a_fault(tmp_path):
    bench = write_bench(tmp_path, virtual(ground="absent=1"))
    with radios(bench) as found, pytest.raises(BenchError, match=r"half .* the ground radio"):
        found.announce()


@isolated
def test_a_usb_radio_that_uhd_passes_over_is_a_fault(tmp_path):
    bench = write_bench(tmp_path, B210S)
    with (
        usb_devices(tmp_path, "2500:0020"),
        uhd_finds(),
        radios(bench) as found,
        pytest.raises(BenchError, match="uhd_images_downloader"),
    ):
        found.announce()


def test_a_usb_radio_that_only_root_may_use_or_that_uhd_does_not_know_is_explained(tmp_path):
    with usb_devices(tmp_path, "2500:0022"), mock.patch.object(usb, "NODES", tmp_path):
        for name, number in (("busnum", "2"), ("devnum", "17")):
            (tmp_path / "usb/1-0" / name).write_text(f"{number}\n")
        (tmp_path / "002").mkdir()
        (tmp_path / "002/017").touch()
        assert "uhd_images_downloader" in usb.why_stuck()
        with mock.patch("os.access", return_value=False):
            assert 'B205mini. Put the line `SUBSYSTEMS=="usb"' in usb.why_stuck()
            assert 'ATTRS{idProduct}=="0022", MODE:="0666"`' in usb.why_stuck()
    with usb_devices(tmp_path / "more", "2500:0023"):
        assert "a B206mini needs a newer UHD" in usb.why_stuck()


@isolated
def test_a_usb_radio_that_the_bench_does_not_name_is_pointed_out(tmp_path):
    with usb_devices(tmp_path, "1d6b:0002", "3923:7270"), radios(None) as found:
        assert "USB" not in found.notice("vhf")
    with usb_devices(tmp_path / "more", "3923:7814"), uhd_finds("OTHER"):
        for bench in (None, write_bench(tmp_path, B210S)):
            with radios(bench) as found:
                assert "not configured: `aerorig init`" in found.notice("vhf")


@isolated
def test_only_real_radios_count_as_hardware_and_a_mode_never_changes(tmp_path):
    with radios(write_bench(tmp_path, B210S), True) as found:
        with usb_devices(tmp_path), uhd_finds("NOBODY1", "NOBODY2"):
            assert (found.mode("vhf"), found.notice("vhf")) == ("radio", None)
        found.close()  # as after a fault
        assert found.mode("vhf") == "radio"
        with pytest.raises(BenchError, match="aircraft radio won't open"):
            found.ready_pair(load_bench(None).link.vhf)
    disguised = virtual("product=B210,name=real", "product=B210,name=real")
    with radios(write_bench(tmp_path, disguised)) as found:
        assert found.mode("vhf") == "virtual-radio"
    with radios("virtual-usrp", True) as found, pytest.raises(BenchError, match="are virtual"):
        found.announce()


@pytest.mark.parametrize(
    ("ground", "words"),
    [("type=b200", "fits several radios"), ("type=b200,serial=NOBODY1,name=x", "the same radio")],
)
@isolated
def test_each_end_must_be_one_radio_of_its_own(tmp_path, ground, words):
    bench = write_bench(tmp_path, B210S | {"ground": ground})
    with (
        uhd_finds("NOBODY1", "NOBODY2"),
        radios(bench) as found,
        pytest.raises(UsageError, match=words),
    ):
        found.announce()


@isolated
def test_a_lock_keeps_a_second_run_off_the_radios(tmp_path):
    bench = write_bench(tmp_path, virtual())
    with radios(bench) as first, radios(bench) as second:
        first.announce()
        with pytest.raises(BenchError, match=r"in use: .* radio V1"):
            second.announce()
        first.close()
        assert second.mode("vhf") == "virtual-radio"


def test_loopback_takes_the_lead_that_a_radio_table_states(tmp_path):
    bench = load_bench(write_bench(tmp_path, B210S, after="tx_lead_s = { ground = 0.08 }"))
    assert (bench.link.vhf.tx_lead_s, bench.link.hf.tx_lead_s) == (0.08, 0)
    assert bench.link.choose("vhf", {"tx_lead_s": 0.01}).tx_lead_s == 0.01


def test_a_new_bench_file_names_the_radios_but_leaves_the_cabling_to_be_declared(tmp_path):
    found = [
        {"type": "usrp2", "addr": "127.0.0.2", "serial": "N1", "name": ""},
        *({"type": "b200", "serial": serial, "product": "B210"} for serial in ("A1", "A2")),
    ]
    text = bench_text('the "é" lab', usable(found))
    assert tomllib.loads(text)["name"] == 'the "é" lab'
    assert "type=usrp2,addr=127.0.0.2,serial=N1" in text
    (path := tmp_path / "lab.toml").write_text(text)
    with pytest.raises(UsageError, match='path = "cabled"'):
        load_bench(str(path))
    path.write_text(text.replace("# path", "path", 1).replace("# attenuation", "attenuation", 1))
    assert load_bench(str(path)).radio.vhf.ground == "type=b200,serial=A2"


def test_a_new_bench_file_offers_a_lone_radio_to_both_stations():
    assert '# both = "type=b200,serial=A1"' in bench_text("lab", ["type=b200,serial=A1"])
