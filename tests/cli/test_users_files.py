"""Every kind of file that users write, as their editors and spreadsheets save it."""

import json
import re
from pathlib import Path

import pytest

from aeromodem.errors import InputError
from aeromodem.files import formats
from aerorig.bench.file import load_bench
from aerorig.campaigns import matrix
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.runner import Campaign
from aerorig.core.errors import EvidenceError, UsageError
from aerorig.core.user_files import LARGEST_FILE_BYTES
from aerorig.evidence.catalogue.file import read_catalogue
from aerorig.evidence.keys import generate_key, load_public_key, load_signing_key
from aerorig.protocols.dtls.certificates.key_files import read_files
from aerorig.protocols.dtls.profile import load_profile
from aerorig.suites.selection import select

SAMPLES = {
    "bench.toml": 'name = "Zürich"\n[link.vhf]\nsnr_db = 20\n',
    "profile.toml": 'name = "Zürich"\nkex = "P-256"\n',
    "campaign.toml": "# Zürich\n[matrix]\nmtu = [\n  300,\n  400,\n]\n",
    "needs.toml": '[[requirement]]\nid = "R-1"\ntext = "Zürich"\n',
    "needs.csv": "id,text\nR-1,Zürich\n",
    "suite.robot": "*** Test Cases ***\nZürich\n    Should Be Equal    a    a\n",
}
SAVINGS = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "empty lines": lambda text: "\n" + text.replace("\n", " \n\n"),
    "no last newline": str.rstrip,
}


@pytest.fixture
def read(bench, tmp_path):
    readers = {
        "bench": lambda path: load_bench(str(path)),
        "profile": lambda path: load_profile(str(path)),
        "campaign": lambda path: Campaign(*load_campaign(str(path)), bench, 1, {}).manifest,
        "needs": read_catalogue,
        "suite": lambda path: select([str(path)], (), ()).cases,
        "authority": lambda path: read_files(bench.certificate_agent, "server", path),
    }

    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return readers[path.stem](path)

    return read


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_however_it_was_saved(read, name, saving):
    assert read(name, SAVINGS[saving](SAMPLES[name])) == read(name, SAMPLES[name])


@pytest.mark.parametrize("saving", ["Windows", "no last newline"])
def test_signing_keys_read_the_same_however_they_were_saved(tmp_path, saving):
    made = generate_key(tmp_path / "lab")
    for path in tmp_path.iterdir():
        path.write_bytes(SAVINGS[saving](path.read_text()).encode())

    assert load_signing_key(tmp_path / "lab").public.id == made.id
    assert load_public_key(tmp_path / "lab.pub").id == made.id


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "needs.csv"])
def test_another_encoding_is_refused_with_its_line(read, name):
    line = SAMPLES[name].partition("ü")[0].count("\n") + 1
    with pytest.raises(UsageError, match=f"{name}, line {line}: not UTF-8"):
        read(name, SAMPLES[name].encode("cp1252"))


RADIO = """[radio.vhf]
aircraft = "type=b200,serial=1"
ground = "type=b200,serial=2"
"""
NEED = '[[requirement]]\nid = "R-{}"\n{}\n'


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("bench.toml", "# window = 1\n[link.hf]\n[link.vhf]\nwindow = 9", 4, "window = 9"),
        ("bench.toml", "[link.hf]\nloss = 0\n[link.vhf]\nloss = 2", 4, "link.vhf.loss = 2"),
        ("bench.toml", '\nlink = { vhf = { "windw" = 2 } }', 2, "did you mean window"),
        ("bench.toml", "\n\n[clint]", 3, "did you mean client"),
        ("bench.toml", f"{RADIO}frequncy_hz = 1", 4, "did you mean frequency_hz"),
        ("bench.toml", f"\n{RADIO}", 2, "frequency_hz is missing"),
        ("bench.toml", f"\n{RADIO}frequency_hz = 121.5e6", 2, "distress"),
        ("bench.toml", "[link.vhf]\nsnr_db = true", 2, "not true or false"),
        ("bench.toml", "[client]\ncommand = true", 2, "not true or false"),
        ("bench.toml", "\nname = “lab”", 2, "left double quotation mark"),
        ("bench.toml", '\nname =\u00a0"lab"', 2, "no-break space"),
        ("bench.toml", '\ncertificates = "C:\\Users"', 2, "single quotes"),
        ("bench.toml", "[link.vhf]\nsnr_db = 20,5", 2, "decimal point"),
        ("profile.toml", "\n```toml", 2, "should be key = value"),
        ("profile.toml", '\nversion = "1"', 2, "should be 1, without quotes"),
        ("profile.toml", "mutual = true\ncokie = true", 2, "did you mean cookie"),
        ("profile.toml", "\ntimer = true", 2, "not true or false"),
        ("profile.toml", '\nserver_name = ""', 2, "1 to 64"),
        ("profile.toml", "\ncertificate_time = 9999-01-01T00:00:00Z", 2, "1972 to 2400"),
        ("campaign.toml", "[matrix]\nloss = 0\nsnr = 10", 3, "did you mean snr_db"),
        ("campaign.toml", "[matrix]\nmtu = 300\n[[case]]\n[[case]]\nmtu = 9", 5, "mtu = 9"),
        ("campaign.toml", "[matrix]\nloss = 0\n[matrix.vhf]\nloss = 2", 4, "loss = 2"),
        ("campaign.toml", '[matrix]\nloss = 0\nkex = ["X2551"]', 3, "did you mean X25519"),
        ("campaign.toml", '[matrix]\n\nlink = "uhf"', 3, "unknown link"),
        ("campaign.toml", "[matrix.vhf.loss]\nx = 1", 1, "loss can't be a table"),
        ("campaign.toml", '\nbudgets = { hf = "rcp-24" }', 2, "did you mean rcp-240"),
        ("needs.toml", NEED.format(1, "text = 'a'") + NEED.format(2, "txt = 'b'"), 6, "mean text"),
        ("needs.toml", NEED.format(1, "text = 'a'") + NEED.format(2, ""), 5, "text is missing"),
        ("needs.toml", NEED.format(1, "text = 'a'") * 2, 5, "there twice"),
    ],
)
def test_a_fault_is_named_with_its_line(read, name, text, line, words):
    with pytest.raises(UsageError, match=rf"{name}.*line {line}\b.*{re.escape(words)}"):
        read(name, text)


@pytest.mark.parametrize("name", ["profile.toml", "campaign.toml"])
def test_a_failed_export_does_not_run_the_defaults(read, name):
    with pytest.raises(UsageError, match="is empty"):
        read(name, "\n")


@pytest.mark.parametrize("value", ["[" * 5000, "9" * 5000])
def test_values_past_the_parsers_own_limits_are_refused(read, value):
    with pytest.raises(UsageError, match=r"bench\.toml"):
        read("bench.toml", f"name = {value}")


def test_padding_from_a_fixed_width_export_is_no_part_of_a_requirement(read):
    assert read("needs.csv", "id,text\nR-1\0,Zürich\0\n") == read("needs.csv", SAMPLES["needs.csv"])


@pytest.mark.parametrize("name", [*SAMPLES, "authority.pem"])
def test_a_file_past_the_limit_is_refused(read, name):
    with pytest.raises(UsageError, match="limit of 16 MB"):
        read(name, bytes(LARGEST_FILE_BYTES + 1))


def test_an_endless_key_is_refused():
    with pytest.raises(EvidenceError, match="not a signing key"):
        load_signing_key(Path("/dev/zero"))


def test_too_many_cases_are_refused_before_any_is_made(read, monkeypatch):
    monkeypatch.delattr(matrix, "Cell")
    cases = "".join(f"[[case]]\nloss = {n / 1000}\n" for n in range(101))
    with pytest.raises(UsageError, match="over 20,000"):
        read("campaign.toml", f"[matrix]\nmtu = {[*range(300, 500)]}\n{cases}")


def sigmf_with(tmp_path, channels):
    fields = {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:num_channels": channels}
    metadata = {"global": fields, "captures": [{"core:sample_start": 0.0}], "annotations": []}
    (tmp_path / "a.sigmf-meta").write_text(json.dumps(metadata), "utf-8-sig")
    (tmp_path / "a.sigmf-data").write_bytes(bytes(80))
    return formats.read(tmp_path / "a.sigmf-meta")[0]


def test_sigmf_whole_numbers_may_have_a_point(tmp_path):
    assert sum(map(len, sigmf_with(tmp_path, 1.0).pieces)) == 10


@pytest.mark.parametrize("channels", ["1", "N/A", float("nan"), float("inf"), 0])
def test_a_sigmf_count_that_is_none_is_named(tmp_path, channels):
    with pytest.raises(InputError, match="num_channels"):
        sigmf_with(tmp_path, channels)


def test_a_misspelt_heading_does_not_drop_a_files_tests_unnoticed(aerorig, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.robot").write_text(SAMPLES["suite.robot"])
    (tmp_path / "mine/b.robot").write_text("*** Tets Cases ***\nB\n    Fail\n")
    done = aerorig("run", "mine")

    assert (done.code, "Tets Cases" in done.err + done.out) == (2, True)
