"""A published figure is never set beside runs that did less of the work."""

from dataclasses import replace

import pytest

from aerorig.campaigns.comparison import compare
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread
from aerorig.evidence import published

PI = {"runs_on": "board", "board": "pi2"}
FIGURES = {
    "stage": "first contact",
    "emulated_times": [],
    "mean_total_bytes": 1000,
    "mean_total_s": 1.65,
    "mean_round_trips": 3,
    "mean_client_cpu_s": 0.04,
    "mean_server_cpu_s": 0.05,
    "mean_client_peak_heap_bytes": 1,
    "mean_client_peak_program_heap_bytes": 500_000,
    "mean_client_peak_stack_bytes": 20_000,
    "mean_server_peak_program_heap_bytes": None,
    "mean_server_peak_stack_bytes": 20_000,
}


@pytest.fixture
def compared(bench):
    cells = spread(*load_campaign("embedded"), bench.file.link, {})
    catalogue = bench.certificate_agent.catalogue

    def compared(client=PI, server=PI, options=None, **figures):
        amended = [replace(c, profile=c.profile.model_copy(update=options)) for c in cells]
        ends = {"client": client, "server": server}
        return {
            cell.notes.published_suite: compare(cell, False, catalogue, FIGURES | figures, ends)
            for cell in amended
            if cell.notes.published_suite
        }

    return compared


def test_the_embedded_campaign_has_all_six_rows_and_names_its_substitutes(compared):
    rows = compared()
    rainbow = rows["RLWE-RAINBOW-param3"]

    assert rows.keys() == published.pi_handshakes().keys()
    assert [bool(row["published_note"]) for row in rows.values()] == 2 * [False] + 4 * [True]
    assert rainbow["published_s"] == 3.4594
    assert rainbow["published_memory"] == "client 2,939 kB, server 2,985 kB"
    assert rainbow["published_note"] == "substitute: ML-KEM-768 with OV-Is-pkc"
    assert (rainbow["client_memory_bytes"], rainbow["server_memory_bytes"]) == (520_000, None)


@pytest.mark.parametrize(
    ("figures", "ends_s"),
    [({}, 0.15), ({"mean_server_cpu_s": 0.14}, 0.18), ({"mean_server_cpu_s": None}, None)],
)
def test_both_ends_time_loses_the_link_s_delay_and_none_of_their_work(compared, figures, ends_s):
    assert compared(**figures)["DHE-RSA"]["ends_s"] == ends_s


@pytest.mark.parametrize(
    ("less", "words"),
    [
        ({"server": {"runs_on": "local"}}, "the server here is no Pi"),
        ({"client": {"runs_on": "board", "board": "pc"}}, "the client here is no Pi"),
        ({"client": {"runs_on": "local", "board": "pi4"}}, "the client here is no Pi"),
        ({"stage": "reconnection"}, "theirs is a full handshake"),
        ({"options": {"raw_keys": True}}, "theirs is a full handshake"),
        ({"options": {"reuse_kex_key": True}}, "theirs is a full handshake"),
        ({"options": {"protocol": "dtls"}}, "theirs is TLS 1.2"),
        ({"options": {"dtls": "1.3"}}, "theirs is TLS 1.2"),
    ],
)
def test_their_figures_are_withheld_from_runs_that_did_less(compared, less, words):
    rows = compared(**less).values()

    assert {(row["published_s"], row["published_memory"]) for row in rows} == {(None, "")}
    assert all(words in row["published_note"] for row in rows)


def test_another_cipher_is_named_as_a_substitute(compared):
    row = compared(options={"cipher_suite": None})["ECDH-ECDSA"]

    assert row["published_note"] == "substitute: another cipher than AES-128-GCM"


def test_both_ends_time_is_listed_as_emulated_where_it_is(compared):
    assert compared(emulated_times=["total_s"])["DHE-RSA"]["emulated_times"] == [
        "ends_s",
        "total_s",
    ]
    assert "emulated_times" not in compared()["DHE-RSA"]


def test_an_unknown_suite_is_named_with_its_line(aerorig, tmp_path):
    (tmp_path / "mine.toml").write_text('[[case]]\npublished_suite = "DHE-RSB"\n')
    done = aerorig("campaign", "mine.toml")

    assert (done.code, "did you mean DHE-RSA" in done.err, "line 2" in done.err) == (2, True, True)
