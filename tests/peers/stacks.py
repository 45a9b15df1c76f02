"""The test peers on other people's DTLS libraries, and their bench files."""

import functools
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.protocols.dtls.own_stacks import write_bench

FILES = "--cert {cert} --key {key} --ca {ca} --crl {crl} --name {name} --keylog {keylog}"


@functools.cache
def build(library):
    command = [Path(__file__).with_name("build"), library]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


VERSION_HEADERS = {"mbedtls": "mbedtls/version.h", "gnutls": "gnutls/gnutls.h"}
"""Of the libraries that come from Debian, and so differ between its releases."""


@functools.cache
def installed_version(library):
    """Give its series, such as "3.6"."""
    macro = f"{library.upper()}_VERSION"
    source = f"#include <{VERSION_HEADERS[library]}>\n{macro}_MAJOR {macro}_MINOR"
    expanded = subprocess.check_output(["cc", "-E", "-P", "-"], input=source, text=True)
    return ".".join(expanded.split()[-2:])


@dataclass(frozen=True)
class Peer:
    title: str
    library: str
    dtls: str = "1.2"
    kex: tuple[str, ...] = ("P-384", "P-256")
    cert: tuple[str, ...] = ("ECDSA-P384", "ECDSA-P256")
    options: str = ""
    lacks: tuple[str, ...] = ("tickets",)

    def bench(self, folder, side, bug=None, timer_s=4):
        """Write a bench file with this peer on one side, and the agent on the other."""
        options = f"--dtls {self.dtls} --groups {','.join(self.kex)} {self.options}".strip()
        options += f" --timer {timer_s}"
        options += f" --bug {bug}" if bug else ""
        command = f"{shlex.quote(build(self.library))} {side} {{host}} {{port}} {FILES} {options}"
        stack = {"command": command, "dtls": self.dtls, "kex": self.kex, "cert": self.cert}
        return write_bench(folder, lacks=self.lacks, **{side: stack | {"mutual": True}})


PEERS = {
    "wolfssl": Peer(
        "wolfSSL 5.9.4",
        "wolfssl",
        dtls="1.3",
        # Its server takes a first hello only in one datagram, which no larger key share fits.
        kex=("ML-KEM-512",),
        cert=("ECDSA-P384", "ML-DSA-44"),
        options="--cid wolf",
    ),
    "wolfssl-1.2": Peer("wolfSSL 5.9.4", "wolfssl", options="--cid wolf"),
    "mbedtls": Peer("Mbed TLS", "mbedtls"),
    "gnutls": Peer("GnuTLS", "gnutls"),
    "pion": Peer("pion/dtls 4.0.2", "pion", options="--cid pion"),
    "pion-1.3": Peer("pion/dtls 4.0.2", "pion", dtls="1.3", kex=("X25519MLKEM768",)),
}
