import pytest

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.core.errors import BenchError, UsageError
from aerorig.targets.board.log import ConsoleLog

SERIAL = 'kind = "serial"\nboard = "pc"\n'


def write(tmp_path, client):
    path = tmp_path / "lab.toml"
    path.write_text(f"[client]\n{client}\n")
    return path


@pytest.mark.parametrize(
    ("client", "message"),
    [
        (SERIAL, 'kind = "serial" needs `console`'),
        ('kind = "ssh"\nboard = "pi4"', 'kind = "ssh" needs `host`'),
        ('kind = "qemu"', 'kind = "qemu" needs `board`'),
        ('kind = "qemu"\nboard = "pi5"', "'p2020', 'pi2', 'pi4' or 'pc'"),
        ('kind = "qemu"\nboard = "pc"', "no emulator for the PC"),
        ('console = "/dev/ttyUSB0"', '`console` is for kind = "serial" or "kit", not "local"'),
        (SERIAL + 'console = "a"\nbaud = 0', "baud = 0"),
        (SERIAL + 'console = "a"\nip = "board"', "valid IPv4 or IPv6 address"),
        (SERIAL + 'console = "a"\npassword = "secret"', r"did you mean password_env\?"),
        (SERIAL + 'power_cycle = "curl -u admin:secret"', "needs `console`"),
    ],
)
def test_a_wrong_table_names_the_cause_and_no_secret(tmp_path, client, message):
    with pytest.raises(UsageError, match=message) as refusal:
        load_bench(str(write(tmp_path, client)))
    assert "secret" not in str(refusal.value).replace(str(tmp_path), "")


@pytest.mark.parametrize("board", ["p2020", "pi2", "pi4"])
def test_an_agent_that_is_not_built_names_the_command(tmp_path, board):
    path = write(tmp_path, f'kind = "qemu"\nboard = "{board}"\nagent = "none"')
    with pytest.raises(BenchError, match=f"{tmp_path}/none; `make agent-{board}` builds it"):
        Bench(load_bench(str(path))).target("client")


@pytest.mark.parametrize(
    ("console", "error", "message"),
    [
        ("/dev/no-such-tty", BenchError, "No such file"),
        ("/dev/null", BenchError, "can't open the console"),
        ("telnet://127.0.0.1:1", UsageError, "protocol 'telnet' not known"),
        ("rfc2217://127.0.0.1", UsageError, "rfc2217://HOST:PORT"),
    ],
)
def test_a_console_that_does_not_open(tmp_path, console, error, message):
    path = write(tmp_path, f'{SERIAL}console = "{console}"')
    with pytest.raises(error, match=message):
        Bench(load_bench(str(path))).target("client")


def test_an_echoed_key_stays_out_of_the_log(tmp_path):
    key = "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg7Xq1"
    log = ConsoleLog()
    log.heard(f'board login: @Q 7 0 9 {{"key": "{key}\\nshort'.encode())
    log.heard(f"sh: #{key}: not found".encode())
    log.heard(b"/sys/devices/system/cpu/cpu0/cpufreq " + b"0f" * 32)
    log.keep_in(tmp_path / "log")

    assert [line.partition(" | ")[2] for line in (tmp_path / "log").read_text().splitlines()] == [
        "board login: [hidden]",
        "sh: #[hidden]: not found",
        "/sys/devices/system/cpu/cpu0/cpufreq " + "0f" * 32,
    ]
