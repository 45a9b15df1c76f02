import pytest

from aerorig.bench.file import load_bench
from aerorig.core.errors import UsageError

BENCH = 'name = "Zürich"\n\n[link.vhf]\nsnr_db = 20\nwindow = 2\n\n[link.hf]\nrate = 600\n'


def load(tmp_path, content):
    path = tmp_path / "lab.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_bench(str(path))


def test_every_table_is_optional(tmp_path):
    bench = load(tmp_path, "")
    assert (bench.name, bench.client.kind, bench.link.hf.rate) == ("lab", "local", 1800)


def test_options_override_the_file_and_keep_the_rest(tmp_path):
    link = load(tmp_path, BENCH).link.choose("VHF", {"snr_db": "12.5", "headers": None})
    assert (link.snr_db, link.window, link.headers) == (12.5, 2, "full")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    assert load(tmp_path, BENCH.replace("\n", "\r\n").encode("utf-8-sig")) == load(tmp_path, BENCH)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name = lab", r"not valid TOML.*line 1"),
        (BENCH.encode("utf-16"), "save it as UTF-8"),
        ("[clint]", r"unknown setting 'clint' \(did you mean client\?\)"),
        ("[link.vhf]\nwindw = 2", r"'link.vhf.windw' \(did you mean window\?\)"),
        ("[link.uhf]", "choose from: vhf, hf"),
        ('[client]\nkind = "usb"', "client.kind = 'usb': should be .*'local'"),
        ('client = "local"', r"client should be a table, written \[client\]"),
        ("[link.vhf]\nwindow = 9", "link.vhf.window = 9: should be less than or equal to 4"),
        ("[link.vhf]\nsnr_db = nan", "finite"),
        ("[link.hf]\nrate = 1600", "300, 600, 1200, 1800 or 'adaptive'"),
        ("version = 2", "version = 2: should be 1"),
    ],
)
def test_a_broken_file_names_the_cause(tmp_path, content, message):
    with pytest.raises(UsageError, match=rf"lab\.toml.*{message}"):
        load(tmp_path, content)


def test_an_unknown_bench_lists_the_shipped_ones():
    with pytest.raises(UsageError, match=r"no bench 'nowhere'.*loopback"):
        load_bench("nowhere")


def test_a_waived_id_may_hold_a_version_without_quotes(tmp_path):
    ids = ["SECU-06", "FAULT-19-VHF-1.2", "FAULT-19-VHF-1.3", "FAULT-26-HF-1.3-SERVER"]
    path = tmp_path / "lab.toml"
    path.write_text("[waivers]\n" + "".join(f'{each} = "Later."\n' for each in ids))

    assert load_bench(str(path)).waivers == dict.fromkeys(ids, "Later.")
