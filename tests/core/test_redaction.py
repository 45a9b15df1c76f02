import tomllib

import pytest

from aerorig.core import shipped
from aerorig.core.redaction import without_secrets
from aerorig.events.log import EventLog
from aerorig.suites.inputs import keep_input, place_of

BENCH = """
name = "lab"  # the old password was hunter2
client = { user = "root", password = '''
hunter2''', power_cycle = "ipmitool -P hunter2 power cycle" }
[server]
command = "server --port {port} --psk hunter2 -pass hunter2 TOKEN=hunter2"
console = "rfc2217://me:hunter2@localhost:7000"
"""


def test_a_bench_files_copy_has_no_password(tmp_path):
    (tmp_path / "bench.toml").write_text(BENCH)
    keep_input(tmp_path / "out", EventLog(), "bench", tmp_path / "bench.toml")
    copy = (tmp_path / "out" / place_of(tmp_path / "bench.toml")).read_text()

    assert "hunter2" not in copy
    assert tomllib.loads(copy)["client"]["user"] == "root"
    assert tomllib.loads(copy)["server"]["command"].startswith("server --port {port}")


@pytest.mark.parametrize(
    "line",
    [
        "${PASSWORD}    hunter2",
        "${db password}=\thunter2 and more",
        'API_TOKEN = "hunter2"',
        "  passphrase: hunter2",
        "    Login    user=root    password=hunter2",
    ],
)
def test_a_password_in_a_suite_or_a_variable_file_is_removed(line):
    cleaned = without_secrets(f"before\r\n{line}\r\nafter")

    assert "hunter2" not in cleaned
    assert cleaned.startswith("before\r\n")
    assert cleaned.endswith("\r\nafter")


def test_other_text_is_left_alone():
    texts = [file.read_text() for file in shipped.SUITES.glob("*.robot")]
    for text in [*texts, "${PASSWORD}    %{BOARD_PASSWORD}", "    Login    password=${PASSWORD}"]:
        assert without_secrets(text) == text
