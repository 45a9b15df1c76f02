import pytest

import aerorig as rig

SAME = ("dtls", "cipher_suite", "kex", "cert", "client_cert", "mutual", "client_bytes")
SAME += ("server_bytes", "total_bytes", "datagrams", "largest_datagram", "retransmitted_bytes")


def captured(folder, link="packet", settings=None, **dtls):
    with rig.open_bench(out=folder / "run") as bench:
        return bench.handshake(link, settings, seed=1, **dtls), folder / "run/capture.pcapng"


def test_the_rigs_own_capture_gives_its_result_and_each_exit_code(aerorig, tmp_path):
    real, capture = captured(tmp_path, mutual=True, cookie=True, drop=[5])
    done = aerorig("analyse", capture, "--json")
    (line,) = done.lines
    assert (done.code, line["ok"], line["link_s"]) == (0, True, None)
    assert {key: line[key] for key in SAME} == real.model_dump(include=set(SAME))
    assert real.retransmitted_bytes

    strict = aerorig("analyse", capture, "--policy", "post-quantum", "--link", "packet")
    assert strict.code == 1
    for words in ("signed with the classical", "post-quantum.toml, line", "with stock timers"):
        assert words in " ".join(strict.out.split())

    wrong = aerorig("analyse", capture, "--keylog", tmp_path / "run/events.jsonl", "--snr", 3)
    assert (wrong.code, "go with --link" in wrong.err) == (2, True)


def test_a_key_log_without_secrets_and_a_capture_without_dtls(aerorig, tmp_path):
    (tmp_path / "empty.pcap").write_bytes(
        bytes.fromhex("d4c3b2a102000400" + "00" * 12 + "01000000")
    )
    (tmp_path / "keys").write_text("# nothing yet\n")
    empty = aerorig("analyse", "empty.pcap")
    assert (empty.code, "has no DTLS in its 0 packets" in empty.err) == (1, True)
    with pytest.raises(rig.UsageError, match="holds no secret"):
        rig.analyse(tmp_path / "empty.pcap", keylog=tmp_path / "keys")


def test_a_handshake_that_failed_has_no_size_and_no_prediction(tmp_path):
    _, capture = captured(tmp_path, server_flaw="expired")
    (result,) = rig.analyse(capture, link="vhf")
    assert (result.verdict, result.error) == (
        "failed",
        "the client sent the alert certificate_expired",
    )
    assert result.total_bytes is result.link_s is result.prediction is None


@pytest.mark.parametrize(
    ("link", "dtls"),
    [
        ("vhf", {"mutual": True}),
        ("satellite", {"dtls": "1.2", "kex": "P-384", "cookie": True}),
        pytest.param("hf", {}, marks=pytest.mark.long),
        pytest.param("vhf", {"cert": "ML-DSA-65", "mutual": True}, marks=pytest.mark.long),
    ],
)
def test_the_prediction_is_what_real_handshakes_take(tmp_path, link, dtls):
    """The capture is of another link, and has a loss and its resends."""
    _, capture = captured(tmp_path, drop=[4], **dtls)
    (result,) = rig.analyse(capture, link=link, seed=1, runs=3)
    with rig.open_bench() as bench:
        fitting, stock = (
            sorted(bench.handshake(link, seed=n, timer=timer, **dtls).link_s for n in (1, 2, 3))[1]
            for timer in ("link", "stock")
        )
    assert result.link_s >= 0.97 * max(fitting, stock)
    assert result.prediction.link_timer.median_s == pytest.approx(fitting, rel=0.03)
    assert 0.97 * stock <= result.prediction.stock_timer.median_s <= 2 * stock


def test_a_link_that_cannot_carry_it_gives_no_time(tmp_path):
    _, capture = captured(tmp_path)
    (result,) = rig.analyse(capture, link="packet", link_settings={"loss": 0.99}, seed=1)
    assert (result.link_s, result.prediction.link_timer.completed) == (None, 0)
    assert "gave up" in result.not_measured["link_s"]
