import pytest

MAIN_JOB = "handshake --link vhf --dtls 1.3 --kex X25519MLKEM768 --cert ML-DSA-65 --seed 7 --json"
PROMISED_FIELDS = """ok error mode dtls kex cert client_bytes server_bytes datagrams
largest_datagram retransmitted_bytes link_s client_cpu_s server_cpu_s total_s setup_s clock timer
tx_lead_s transcript_sha256"""


def test_the_main_job_completes_repeats_and_fails_in_noise(aerorig):
    first, second = aerorig(*MAIN_JOB.split()), aerorig(*MAIN_JOB.split())
    noisy = aerorig(*MAIN_JOB.split(), "--snr", 5)

    (one,), (two,), (failed,) = first.lines, second.lines, noisy.lines
    assert (first.code, one["ok"], one["retransmitted_bytes"]) == (0, True, 0)
    assert (one["transcript_sha256"], one["link_s"]) == (two["transcript_sha256"], two["link_s"])
    assert (noisy.code, failed["ok"]) == (1, False)
    assert set(PROMISED_FIELDS.split()) <= one.keys() == failed.keys()


def test_any_run_of_several_repeats_alone_from_its_seed(aerorig, tmp_path):
    runs = aerorig("handshake", "--runs", 3, "--json", "--out", "runs", "--kex", "ml_kem_512").lines
    (alone,) = aerorig("handshake", "--seed", runs[2]["seed"], "--json", "--kex", "MLKEM512").lines

    assert len({run["transcript_sha256"] for run in runs}) == 3
    assert all(alone[key] == runs[2][key] for key in ("transcript_sha256", "link_s"))
    kept = {file.name for file in (tmp_path / "runs").iterdir()}
    assert kept == {"events.jsonl", "capture.pcapng"}


def test_the_timeline_shows_flights_drops_and_the_timer(aerorig):
    done = aerorig("handshake", "--drop", "3", "--seed", 1)

    assert done.code == 0
    for words in ("ClientHello", "datagram 3 dropped", "timer expired", "(resent)", "loopback"):
        assert words in done.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--kex MLKEM769", ["'MLKEM769'", "did you mean ML-KEM-768", "X25519MLKEM768"]),
        ("--cert nothing", ["'nothing'", "ECDSA-P384"]),
        ("--link uhf", ["'uhf'", "vhf, hf"]),
        ("--dtls 1.0", ["'1.2' or '1.3'"]),
        ("--mtu 100", ["100", "208"]),
        ("--timer fast", ["'link' or 'stock'"]),
        ("--snr nan", ["finite"]),
        ("--rate 300", ["31500", "hf"]),
        ("--link hf --rate 1600", ["300, 600, 1200, 1800"]),
        ("--link hf --channel storm", ["'storm'", "ccir-poor"]),
        ("--drop 0", ["'0'", "from 1"]),
        ("--link-option window", ["KEY=VALUE"]),
        ("--profile none", ["hamel2023"]),
        ("--bench none", ["loopback"]),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(aerorig, tmp_path, arguments, words):
    done = aerorig("handshake", "--json", "--out", "kept", *arguments.split())

    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert all(word in done.err for word in words), done.err
    assert not (tmp_path / "kept").exists()
