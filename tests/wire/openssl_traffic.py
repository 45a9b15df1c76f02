"""DTLS 1.2 between the system's `openssl s_client` and `s_server`, recorded by a relay."""

import select
import socket
import subprocess
import time
from contextlib import contextmanager

from aerorig.wire.session import Datagram, read_session

LOOPBACK = "127.0.0.1"
MESSAGE = b"DESCEND TO FL240\n"


def openssl(*arguments):
    command = ["openssl", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def self_signed(path, *key_options, issuing=()):
    openssl("req", "-x509", "-nodes", "-subj", "/CN=test", *key_options, "-keyout", f"{path}.key")
    openssl("req", "-x509", "-subj", "/CN=test", "-key", f"{path}.key", "-out", path, *issuing)
    return ["-cert", path, "-key", f"{path}.key"]


@contextmanager
def running(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["openssl", *map(str, arguments)], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def server(*options):
    """Give the port of a running server."""
    with running("s_server", "-dtls1_2", "-accept", f"{LOOPBACK}:0", *options) as process:
        yield next(int(line.split(b":")[-1]) for line in process.stdout if b"ACCEPT" in line)


def connect(port, keylog, *options, renegotiations=0):
    """Let a client send `MESSAGE` and close. Give the datagrams and their reading."""
    near, far = (socket.socket(socket.AF_INET, socket.SOCK_DGRAM) for _ in range(2))
    with near, far:
        near.bind((LOOPBACK, 0))
        far.connect((LOOPBACK, port))
        target = f"{LOOPBACK}:{near.getsockname()[1]}"
        arguments = ["-dtls1_2", "-connect", target, "-keylogfile", keylog, *options]
        datagrams, typed = [], 0
        with running("s_client", *arguments) as client:
            for datagram in _relay(near, far, client):
                datagrams.append(datagram)
                if typed <= renegotiations and _handshakes_done(datagrams) > typed:
                    typed += 1
                    client.stdin.write(b"R\n" if typed <= renegotiations else MESSAGE)
                    client.stdin.flush() if typed <= renegotiations else client.stdin.close()
    return datagrams, read_session(datagrams, keylog.read_text().splitlines())


def _handshakes_done(datagrams):
    readings = zip(datagrams, read_session(datagrams, []).datagrams, strict=True)
    from_server = [reading.labels for each, reading in readings if each.sender == "server"]
    return sum(
        "change cipher spec" in str(each) or "ChangeCipherSpec" in each for each in from_server
    )


def _relay(near, far, client):
    give_up_s = time.monotonic() + 60
    while time.monotonic() < give_up_s:
        ended = client.poll() is not None
        ready = select.select([near, far], [], [], 0.05)[0]
        if ended and not ready:
            return
        if near in ready:
            payload, address = near.recvfrom(65_535)
            far.send(payload)
            yield Datagram("client", payload)
        if far in ready:
            payload = far.recv(65_535)
            near.sendto(payload, address)
            yield Datagram("server", payload)
    raise TimeoutError("s_client did not end")
