"""What the first release wrote, and what its users wrote for it, opens whole."""

import json

import pytest

from aerorig.bench.file import load_bench
from aerorig.campaigns.file import load_campaign
from aerorig.events.log import read_log
from aerorig.evidence.capture import write_capture
from aerorig.evidence.derive import derive_results, load_results
from aerorig.evidence.keys import load_public_key
from aerorig.evidence.verify import verify
from aerorig.protocols.dtls.profile import load_profile


def lost(old, new, place=""):
    """Name each value of the old that the new lacks, or has otherwise."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [p for key in old for p in lost(old[key], new.get(key, ...), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [p for pair in zip(old, new, strict=True) for p in lost(*pair, place)]
    return [] if old == new else [place]


@pytest.mark.parametrize("name", ["signed", "unsigned", "campaign"])
def test_the_seal_holds(stored, name):
    keys = [load_public_key(stored / "lab.pub")] if name == "signed" else []
    found = verify(stored / name, keys)

    assert (found.problems, len(found.trusted)) == ([], len(keys))
    assert found.files >= 4


@pytest.mark.parametrize("name", ["signed", "unsigned", "handshake"])
def test_every_event_is_read_with_all_its_fields(stored, name, tmp_path):
    log = stored / name / "events.jsonl"
    written = [json.loads(line) for line in log.read_text().splitlines()]

    assert lost(written, [json.loads(event.model_dump_json()) for event in read_log(log)]) == []
    write_capture(log, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (stored / name / "capture.pcapng").read_bytes()


@pytest.mark.parametrize("name", ["signed", "unsigned"])
def test_results_are_read_whole_and_their_tests_follow_from_the_log(stored, name):
    written = json.loads((stored / name / "results.json").read_text())
    derived = json.loads(derive_results(stored / name).model_dump_json())

    assert lost(written, json.loads(load_results(stored / name).model_dump_json())) == []
    for part in ("verdict", "tests", "outside_tests", "configuration", "inputs", "benches"):
        assert lost(written[part], derived[part]) == []


def test_the_users_files_mean_what_they_meant(stored):
    bench = load_bench(str(stored / "lab-bench.toml"))
    profile = load_profile(str(stored / "lab-profile.toml"))
    campaign, _ = load_campaign(str(stored / "matrix.toml"))

    assert (bench.name, bench.link.vhf.snr_db, bench.link.vhf.window) == ("lab-1", 25, 2)
    assert (profile.dtls, profile.kex, profile.cert) == ("1.2", "P-256", "ECDSA-P256")
    assert (campaign.runs, campaign.seed) == (3, 1)


def test_a_bench_with_a_long_t2_opens_although_t2_now_applies(tmp_path):
    (tmp_path / "bench.toml").write_text("version = 1\n[link.vhf]\nt2_s = 10\n")
    link = load_bench(str(tmp_path / "bench.toml")).link.vhf

    assert (link.t2_s, link.poll) == (10, False)
    assert link.t1_s(resends=0, draw=0) > 10
