"""Bench files and commands for the tests with other DTLS stacks."""

import json
import time
from pathlib import Path

S_SERVER = "openssl s_server -dtls1_2 -quiet -accept {address} -cert {cert} -key {key}"
S_CLIENT = "openssl s_client -dtls1_2 -quiet -connect {address} -CAfile {ca} -verify_return_error"


def write_bench(folder, **settings):
    """Each dictionary among the settings becomes a table."""

    def lines(table):
        return [f"{k} = {json.dumps(v)}" for k, v in table.items() if not isinstance(v, dict)]

    text = lines(settings)
    for name, table in settings.items():
        if isinstance(table, dict):
            text += [f"[{name}]", *lines(table)]
    path = folder / "mine.toml"
    path.write_text("\n".join(text) + "\n")
    return str(path)


def wait_for(condition):
    give_up_s = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < give_up_s, "it never happened"
        time.sleep(0.02)
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
