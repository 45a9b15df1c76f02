"""`aerorig certs`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from aerorig.bench.bench import Bench
from aerorig.bench.file import load_bench
from aerorig.cli import common
from aerorig.core.errors import UsageError
from aerorig.evidence.folder import output_folder
from aerorig.protocols.dtls.certificates.folder import issue_certificates, write_certificates
from aerorig.protocols.dtls.profile import HOST_NAMES, Profile


def certs(
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    cert: Annotated[str, Option(help="Certificate algorithm.")] = Profile().cert,
    days: Annotated[int, Option(min=1, max=36_500, help="How long they are valid.")] = 365,
    as_json: common.JsonOption = False,
) -> None:
    """Write a test authority, certificates, keys and revocation lists for your own stack."""
    with Bench(load_bench(None)) as bench:
        algorithm = bench.certificate_agent.catalogue.find(cert, "signature")
        if algorithm.unavailable:
            raise UsageError(f"{algorithm.name} is not in this build: {algorithm.unavailable}")
        issued, lists = issue_certificates(bench.certificate_agent, algorithm.name, days)
    write_certificates(issued, lists, output_folder(out))
    files = sorted(path.name for path in out.iterdir())
    if as_json:
        common.print_json({"folder": str(out), "files": files, "cert": algorithm.name})
        return
    print(
        f"Wrote {', '.join(files)} to {out}: {algorithm.name}, valid for {days} days.\n"
        f"The server is {HOST_NAMES['server']}, and the client {HOST_NAMES['client']}.\n"
        "The rig signs flawed certificates with ca.key, so nothing in service may trust ca.pem.\n"
        "For the agent to use them too, put this at the top of the bench file:\n"
        f"certificates = {json.dumps(str(out.absolute()), ensure_ascii=False)}"
    )
