"""Opening, calibrating and watching two radios."""

from unittest import mock

import pytest
from gnuradio import uhd

from aeromodem.errors import RadioError
from aeromodem.usrp.timing import DeviceTime, RealTime
from tests.usrp.isolation import isolated
from tests.usrp.radios import SHARED_TIME, VIRTUAL, burst, carry, data_of, open_pair

VIRTUAL_DELAY_SAMPLES = 23.5


@pytest.mark.parametrize("timing", [{}, SHARED_TIME], ids=["own-clocks", "shared-pps"])
@isolated
def test_after_calibration_a_burst_is_heard_when_it_was_meant_to_be(timing):
    with open_pair(a="ppm=1", b="ppm=-1", **timing) as pair:
        assert pair.facts["delay_s"] == pytest.approx(VIRTUAL_DELAY_SAMPLES / 250e3, abs=4e-6)
        assert pair.facts["shared_pps"] == bool(timing)
        assert pair.facts["frequency_error_ppm"] == pytest.approx(0 if timing else 2, abs=0.01)
        for sender, receiver in ("ab", "ba"):
            start_s, heard = carry(pair, burst(), sender)
            [frame] = heard[receiver].frames
            assert frame.time_s == pytest.approx(start_s, abs=1e-5)
            assert frame.carrier_offset_hz == pytest.approx(0, abs=5)


@isolated
def test_calibration_removes_the_error_of_reading_a_device_s_clock():
    errors_s = iter([0.0012] * 5 + [0.0] * 5)
    read = DeviceTime._round_trip
    skewed = mock.patch.object(
        DeviceTime, "_round_trip", lambda t: (0, read(t)[1] + next(errors_s))
    )
    with skewed:
        pair = open_pair()
    with pair:
        start_s, heard = carry(pair, burst())
        assert heard["b"].frames[0].time_s == pytest.approx(start_s, abs=1e-5)


@pytest.mark.parametrize(
    ("device", "asked_hz", "given_hz"),
    [("model=n210-wbx", 105e3, 100e6 / 512), ("master_clock_rate=16e6", 105e3, 16e6 / 152)],
)
@isolated
def test_the_rate_that_the_device_really_has_is_the_one_used(device, asked_hz, given_hz):
    gain_db = 0 if "wbx" in device else 65
    arguments = f"{VIRTUAL},{device}"
    with open_pair(arguments=arguments, sample_rate_hz=asked_hz, tx_gain_db=gain_db) as pair:
        assert pair.facts["a"]["tx_rate_hz"] == pair.facts["b"]["rx_rate_hz"] == given_hz
        sent = burst(octets=1000)
        assert data_of(carry(pair, sent)[1]["b"]) == sent.frames


@isolated
def test_settings_that_the_virtual_device_ignores_are_given_to_gr_uhd():
    calls = []

    def spy(block_type, method):
        real = getattr(block_type, method)

        def record(block, *arguments):
            calls.append((block_type.__name__, method, *arguments))
            return real(block, *arguments)

        return mock.patch.object(block_type, method, record)

    with (
        spy(uhd.usrp_source, "set_subdev_spec"),
        spy(uhd.usrp_sink, "set_subdev_spec"),
        spy(uhd.usrp_source, "set_antenna"),
        spy(uhd.usrp_sink, "set_antenna"),
        open_pair(subdev="A:B", tx_antenna="TX/RX", rx_antenna="RX2"),
    ):
        assert calls == 2 * [
            ("usrp_source", "set_subdev_spec", "A:B", 0),
            ("usrp_source", "set_antenna", "RX2", 0),
            ("usrp_sink", "set_subdev_spec", "A:B", 0),
            ("usrp_sink", "set_antenna", "TX/RX", 0),
        ]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"frequency_hz": 8.942e6}, "a radio can't tune to 8.942 MHz"),
        ({"rx_gain_db": 90}, "can't give rx_gain_db = 90: the nearest that it has is 76"),
        ({"rx_antenna": "RX3"}, "no rx_antenna 'RX3'; choose from: 'TX/RX', 'RX2'"),
        ({"lo_offset_hz": 0}, "b radio could not sense"),  # for the DC spike
        ({"b": "attenuation_db=15"}, "a radio would overload the b radio"),
        ({"tx_gain_db": 42}, "raise tx_gain_db by"),
        ({"b": "unplug=1"}, "a radio did not hear the b radio's test burst"),
        ({"b": "busy=1"}, "b radio won't open: .*another process holds it"),
        ({"b": "own_pps=1", **SHARED_TIME}, "one PPS"),
        ({"b": "no_reference=1", **SHARED_TIME}, "b radio does not lock to its 10 MHz reference"),
    ],
    ids=str,
)
@isolated
def test_a_mistake_on_the_bench_is_named_before_any_run(mistake, words):
    with pytest.raises(RadioError, match=words):
        open_pair(**mistake)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("late=3", "a radio was given a burst too late"),
        ("underflow=3", "a radio ran dry in a burst"),
        ("overflow=3", "a radio lost received samples"),
        ("unplug=3", "nothing of the a radio's burst reached the b radio"),
    ],
)
@isolated
def test_a_fault_in_mid_run_is_raised_with_the_burst_that_it_hit(fault, words):
    sent = burst()
    with open_pair(a=fault) as pair:
        assert data_of(carry(pair, sent)[1]["b"]) == sent.frames
        with pytest.raises(RadioError, match=words):
            carry(pair, sent)


@isolated
def test_a_signal_that_clips_is_a_fault():
    with mock.patch("aeromodem.usrp.loop_test.LEAST_HEADROOM_DB", -10):
        pair = open_pair(b="attenuation_db=20")
    with pair, pytest.raises(RadioError, match="b radio is overloaded"):
        carry(pair, burst())


@isolated
def test_a_radio_that_sends_no_samples_is_a_fault_in_bounded_time():
    impatient = mock.patch.object(RealTime, "patience_s", 1.0)
    with impatient, pytest.raises(RadioError, match="a radio sends no samples"):
        open_pair(a="mute=1", stepped=False)


@isolated
def test_a_b2xx_s_calibration_is_not_taken_for_clipping():
    with open_pair() as pair:
        pair.confirm()
    unsettled = mock.patch("aeromodem.usrp.radio.SETTLING_S", 0)
    with unsettled, pytest.raises(RadioError, match="overloaded, and clips"):
        open_pair()


@isolated
def test_a_b2xx_is_given_buffers_that_outlast_a_pause_of_the_host():
    def pause(**frames):
        with open_pair(**frames) as pair:
            pair.pace._step_s = 0.5
            pair.wait(pair.now_s + 0.5)
            pair.confirm()

    pause()
    with pytest.raises(RadioError, match="a radio lost received samples"):
        pause(a="num_recv_frames=16")


def test_a_device_s_time_is_held_still_until_it_has_drifted():
    pace = mock.Mock(now_s=0.0)
    time = DeviceTime(lambda: 500 + pace.now_s * (1 + 50e-6), pace)
    offsets_s = []
    for pace.now_s in range(1, 3601):
        time.follow()
        offsets_s.append(time.offset_s)
        assert time.offset_s == pytest.approx(500 + pace.now_s * 50e-6, abs=0.0021)
    assert offsets_s[:39] == [500] * 39
    assert len(set(offsets_s)) < 100
