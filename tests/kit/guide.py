"""The code and the commands of docs/tasks/porting.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.peers.stacks import installed_version

ROOT = Path(__file__).parents[2]
KIT = ROOT / "target-agents/kit"
PAGE = (ROOT / "docs/tasks/porting.md").read_text()


def blocks(language, page=PAGE):
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)


def port_for(version):
    """Give the page's C, without the blocks for other versions of Mbed TLS."""
    others = rf"^For Mbed TLS (?!{re.escape(version)}:)[\d.]+:\n\n```c\n.*?^```$"
    return "".join(blocks("c", re.sub(others, "", PAGE, flags=re.MULTILINE | re.DOTALL)))


(BENCH,) = blocks("toml")
BUILD, *COMMANDS = "".join(blocks("sh")).splitlines()


def shell(command, folder):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"KIT": str(KIT), "PATH": path}
    return subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )


def build(folder, source=None):
    """Do as the guide says, and give the program."""
    (folder / "port.c").write_text(source or port_for(installed_version("mbedtls")))
    (folder / "mbedtls.toml").write_text(BENCH)
    done = shell(BUILD, folder)
    assert (done.returncode, done.stderr) == (0, "")
    return folder / "port"
