"""Scenario files and tracks, as users write them."""

import pytest

from aerorig.core.errors import UsageError
from aerorig.events.log import EventLog
from aerorig.scenarios.airspace.file import load_scenario
from aerorig.scenarios.airspace.run import Airspace
from aerorig.scenarios.airspace.track_file import read_track
from tests.scenarios.airspace.flying import TWO_STATIONS, written

TRACK = "time,latitude,longitude,altitude_ft\n0,50.5,0,35000\n600,50.5,2,37000\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("duration_s = 2000", "duraton_s = 2000", 2, "did you mean duration_s"),
        ("duration_s = 2000", "aircraft = 2001", 2, "the limit is 2,000 aircraft"),
        ("duration_s = 2000", "aircraft = 0", 2, "greater than or equal to 1"),
        ("duration_s = 2000", 'links = ["vhf", "hff"]', 2, "unknown link 'hff'"),
        ("duration_s = 2000", 'links = ["hf"]', 2, "the hf link has no [[station]]"),
        ("duration_s = 2000", 'traffic = "busy"', 2, "there is no traffic 'busy'"),
        ("duration_s = 2000", 'profile = "strong"', 2, "there is no profile 'strong'"),
        ("duration_s = 2000", 'equipment = "new"', 2, "unknown equipment 'new'"),
        ("duration_s = 2000", "[dtls]\nmutal = true", 3, "did you mean mutual"),
        ("duration_s = 2000", '[dtls]\ncert = "ML-DSA-45"', 3, "ML-DSA-45"),
        ("duration_s = 2000", "[link.vhf]\nwindow = 9", 3, "window = 9"),
        ("duration_s = 2000", "[link.vhf]\nsnr_db = 9", 3, "snr_db can't be set"),
        ("duration_s = 2000", "[radio]\nbusy_dbm = true", 3, "not true or false"),
        ("duration_s = 2000", "[restart]\nat_s = 4000", 3, "isn't within 3600 s"),
        ("[50, 7, 35000]", "[95, 7, 35000]", 5, "less than or equal to 90"),
        ("[50, 7, 35000]", "[50, 0, 35000]", 5, "should take 10 s or more"),
        ("waypoints = [[50, 0, 35000], [50, 7, 35000]]", 'csv = "no.csv"', 5, "can't read"),
        ('name = "east"', 'name = "west"', 13, "'west' is taken"),
        ("longitude = 6", "longitude = 600", 15, "longitude = 600"),
        ("longitude = 6", "", 13, "longitude is missing"),
        ('name = "east"', 'name = "east"\nlink = "hf"', 13, "needs frequency_khz"),
    ],
)
def test_a_fault_is_named_with_its_line(bench, tmp_path, old, new, line, cause):
    path = written(tmp_path, TWO_STATIONS.replace(old, new))
    with pytest.raises(UsageError) as refusal:
        Airspace(bench, EventLog(), load_scenario(str(path), bench.file.link, {}), 1)

    assert str(refusal.value).startswith(f"{path}, line {line}: ")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"aircraft": 2001}, "the limit is 2,000 aircraft"),
        ({"radio.busy": 1}, "did you mean radio.busy_dbm|did you mean busy_dbm"),
        ({"aircaft": 1}, "did you mean aircraft"),
        ({"profile": "none", "kex": "X25519"}, "has no DTLS"),
        ({"duration_s": "nan"}, "finite"),
    ],
)
def test_a_wrong_option_is_not_blamed_on_the_file(bench, options, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        load_scenario("en-route", bench.file.link, options)

    assert "line" not in str(refusal.value)


@pytest.mark.parametrize(
    ("options", "warm_up_s"),
    [({}, 900), ({"links": "vhf satellite"}, 240), ({"warm_up_s": 240}, 240)],
)
def test_aircraft_on_hf_get_a_longer_warm_up_by_default(bench, options, warm_up_s):
    assert load_scenario("oceanic", bench.file.link, options).file.warm_up_s == warm_up_s


def test_2000_aircraft_are_within_the_limit(bench):
    assert load_scenario("en-route", bench.file.link, {"aircraft": 2000}).file.aircraft == 2000


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TRACK.replace("\n", "\r\n") + "\r\n,,,\r\n",
        TRACK.replace(",", ";").replace(".", ","),
        "Flight 123\n\n" + TRACK.replace(",", "\t"),
        "Flight 123; 1 January\n" + TRACK,
        TRACK.replace("\n", ",a;b\n"),
        TRACK.replace("time", "Time (UTC)").replace("0,50.5,0,", "0,50.5,\u22120,"),
        "Lon, Lat, Callsign, Altitude (ft), UTC\n0, 50.5, X, 35000, 2030-01-01T23:55:00Z\n"
        "2, 50.5, X, 37000, 2030-01-02 01:05:00+01:00\n",
    ],
)
def test_a_track_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "track.csv").write_bytes(text.encode())
    track = read_track(tmp_path / "track.csv", 1)

    assert track.duration_s == 600
    assert track.at(600) == pytest.approx((50.5, 2, 37_000 * 0.3048))
    assert track.at(300) == pytest.approx((50.504, 1, 36_000 * 0.3048), abs=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("600,50.5", "600,north", "line 3: latitude is 'north'"),
        ("600,", "0,", "line 3: its time should be later"),
        ("600,", "600000,", "under 10 knots"),
        ("600,", "10,", "line 3: no airliner gets there"),
        ("37000", '"37,000"', "line 3: .* without a thousands separator"),
        ("37000", "37,000", "line 3: it has more cells than there are headings"),
        ("600,50.5", "600,50,5", "line 3: it has more cells than there are headings"),
        ("time", "Time (min)", r"line 1: the column 'Time \(min\)' may hold the times"),
        ("altitude_ft", "altitude_ft,altitude_m", "line 1: there are two altitudes"),
        ("longitude", "east", "line 1: the headings should include"),
        ("altitude_ft", "altitude", "line 1: the headings should include"),
        ("600,50.5,2,37000\n", "", "two positions or more"),
    ],
)
def test_a_wrong_track_is_named_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(UsageError, match=cause):
        read_track(written(tmp_path, TRACK.replace(old, new), "track.csv"), 200)


def test_a_route_follows_the_great_circle_across_the_date_line(bench, tmp_path):
    text = TWO_STATIONS.replace(
        "[[50, 0, 35000], [50, 7, 35000]]", "[[35.55, 139.78, 0], [37.62, -122.38, 0]]"
    )
    (route,) = load_scenario(str(written(tmp_path, text)), bench.file.link, {}).routes

    assert route.track.duration_s * 450 / 3600 == pytest.approx(
        4475, rel=0.003
    )  # Haneda to SFO, NM.
    assert max(place.latitude for place in route.track.places) == pytest.approx(48.4, abs=0.3)
