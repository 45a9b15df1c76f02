"""The kit and the rig's half agree on every field, in either byte order, over a bad line too."""

import base64
import hashlib
import random
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import ChaCha20

from aerorig.bench.target_settings import TargetSettings
from aerorig.core.errors import LackingError
from aerorig.targets.caller import RefusedError
from aerorig.targets.kit.agent import KitAgent
from aerorig.targets.kit.device import Device
from aerorig.targets.kit.frames import Frame, Kind, decode
from aerorig.targets.kit.steps import Action, read_step, step_request
from tests.kit.board import Board, Noise
from tests.kit.guide import KIT

pytestmark = pytest.mark.xdist_group("kit-mirror")
SOURCES = ["-std=gnu99", f"-I{KIT}", *KIT.glob("*.c"), Path(__file__).with_name("mirror.c")]
EVERY_BYTE = bytes(range(256)) * 8


def pem(data):
    return f"-----BEGIN X-----\n{base64.encodebytes(data).decode()}-----END X-----\n"


FIELDS = {
    "role": "client",
    "dtls": "1.2",
    "kex": ["P-256"],
    "signatures": ["ECDSA-P384", "Falcon-512"],
    "cipher_suite": None,
    "chain": [pem(b"leaf"), pem(EVERY_BYTE)],
    "key": pem(b"key"),
    "trust": [pem(b"one") + pem(b"two")],
    "revocation_lists": [b"\x30in DER", pem(b"in PEM").encode()],
    "verify_peer": True,
    "peer_name": "ground.test",
    "mtu": 1200,
    "cookie": True,
    "tickets": 0,
    "timer_s": 29,
    "unix_time": 5_000_000_000,
}


@pytest.fixture(
    scope="module",
    params=["little-endian", pytest.param("big-endian", marks=pytest.mark.emulated)],
)
def mirror(request, tmp_path_factory):
    """Gives its byte order and its command."""
    program = tmp_path_factory.mktemp("mirror") / "mirror"
    if request.param == "little-endian":
        compiler, emulator = ["cc", "-fsanitize=address,undefined", "-fno-sanitize-recover"], []
    else:
        compiler = [sys.executable, "-m", "ziglang", "cc", "-O2"]
        compiler += ["-target", "powerpc-linux-musleabi", "-mcpu=ppc+msync-hard_float"]
        emulator = ["qemu-ppc", "-cpu", "e500v2"]
    subprocess.run([*compiler, *SOURCES, "-o", program], check=True)
    return request.param, [*emulator, str(program)]


@pytest.fixture
def reach(bench, tmp_path):
    @contextmanager
    def reach(**table):
        device = Device("the client", TargetSettings(kind="kit", **table).reach(tmp_path))
        device.log.keep_in(tmp_path / "console.log")
        with closing(KitAgent(device, bench.certificate_agent.catalogue)) as kit:
            yield kit

    return reach


@pytest.fixture
def kit(reach, mirror):
    with reach(command=mirror[1], options="any") as kit:
        kit.reset(7)
        kit.open("a", **FIELDS)
        yield kit


def test_a_declaration_arrives_whole(kit, mirror):
    declared = kit.declared
    assert (declared.stack, declared.processor) == ("a mirror", mirror[0])
    assert (declared.dtls, declared.kex) == (("1.3", "1.2"), ("X25519MLKEM768", "P-256"))
    assert declared.cert == ("ECDSA-P384", "ML-DSA-44")
    assert (declared.least_mtu, declared.most_mtu, declared.room_bytes) == (300, 1400, 2048)
    assert (declared.cycles_per_s, declared.image_sha256) == (168_000_000, None)
    assert kit.describe()["runs_on"] == {"big-endian": "emulated"}.get(mirror[0], "local")


@pytest.mark.parametrize("size", [1, 55, 56, 63, 64, 119, 100_000])
def test_the_images_hash_is_sha256(reach, mirror, size):
    with reach(command=[*mirror[1], size]) as kit:
        image = bytes(each % 251 for each in range(size))
        assert kit.describe()["sha256"] == hashlib.sha256(image).hexdigest()


def test_settings_items_and_time_reach_the_port(kit):
    step = kit.step("a", 2**33)
    assert step.datagrams[0].decode().split() == [
        *("80025", "c02c", "1200", "29000", "116000", "ground.test", "any"),
        *("0017,", "0018,", "0503,"),
        *("1:3:65", "1:3:6f", "2:7:52", "2:6:4d", "3:4:66", "3:2048:ff", "4:3:79"),
        *("8589934592", "5000008589"),
    ]
    assert (step.state, step.deadline_us) == ("handshaking", 2**33 + 29_000_000)


def test_a_timer_runs_only_when_due_and_can_be_changed(kit):
    kit.step("a", 0)
    assert not kit.step("a", 28_999_999).timer_expired
    step = kit.step("a", 29_000_000, timer_s=2)
    assert (step.timer_expired, step.deadline_us) == (True, 31_000_000)


@pytest.mark.parametrize("size", [0, 1, 496, 497, 512, 513, 1024, 2048])
def test_datagrams_and_the_report_come_back(kit, size):
    step = kit.step("a", 0, datagram=EVERY_BYTE[:size], source=0x010203)
    assert (step.datagrams, step.received) == ([EVERY_BYTE[:size]], [EVERY_BYTE[: size // 2]])
    assert step.keylog == [f"LABEL {EVERY_BYTE[:32].hex()} {EVERY_BYTE[32:64].hex()}"][: size // 64]
    assert (step.cycles, step.cpu_ns) == (None, (2**32 + size) * 1000 // 168)
    assert (step.peak_heap_bytes, step.peer_address) == (0x01020304, 0x010203)
    told = step.negotiated
    assert (told.dtls, told.kex) == ("1.3", "X25519MLKEM768")
    assert (told.cipher_suite, told.peer_verified) == ("TLS_AES_256_GCM_SHA384", True)
    assert (told.resumed, told.scheme, told.peer_scheme) == (False, 0x0904, 0x0503)


def test_only_firmware_has_its_count_called_cycles(kit, bench):
    answer = kit._device.request("", Kind.STEP, step_request(0, Action.DATAGRAM, b"abc", 0))
    bare = replace(kit.declared, is_for_linux=False)
    assert read_step(answer, bare, bench.certificate_agent.catalogue).cycles == 2**32 + 3


def test_its_randomness_is_chacha20_and_no_two_sessions_share_it(kit):
    drawn = b"".join(kit.step("a", 0, send=bytes(size)).datagrams[0] for size in (1, 63, 700))
    key = hashlib.sha256(b"kit 7 1").digest()
    assert drawn == Cipher(ChaCha20(key, bytes(16)), None).encryptor().update(bytes(764))
    later = set()
    for seed in (7, None, None):
        kit.reset(seed)
        for _ in range(2):
            kit.open("a", **FIELDS)
            later.add(kit.step("a", 0, send=bytes(64)).datagrams[0])
    assert (len(later), drawn[:64] in later) == (6, True)


def test_a_saved_session_and_a_shared_key_are_loaded(kit):
    shortcuts = {"earlier": kit.save("a"), "psk": {"identity": "id", "key": bytes(32)}}
    kit.open("b", **FIELDS | {"shortcuts": shortcuts})
    assert b"5:2:64 6:32:00 7:600:61 " in kit.step("b", 0).datagrams[0]
    assert kit.save("a") == {}


def test_what_it_cannot_take_is_refused_by_name(kit):
    with pytest.raises(LackingError, match=r"own key needs a `buffer` of 2,065 bytes, .* 2,064"):
        kit.open("a", **FIELDS | {"key": pem(bytes(2049))})
    with pytest.raises(LackingError, match="doesn't declare AERORIG_TICKETS"):
        kit.open("a", **FIELDS | {"tickets": 1})
    with pytest.raises(RefusedError, match=r"`load\(AERORIG_OWN_KEY\)`: no such thing"):
        kit.open("a", **FIELDS | {"key": pem(b"!")})


def test_each_request_is_carried_out_once_over_a_bad_line(reach, mirror, tmp_path):
    noise, draw = Noise(share=0.001), random.Random(1)
    with Board(tmp_path, mirror[1], noise) as board, reach(console=board.device) as kit:
        kit.open("a", **FIELDS)
        for count in range(1, 13):
            datagram = draw.randbytes(700)
            step = kit.step("a", count, datagram=datagram)
            assert (step.datagrams, step.peak_stack_bytes) == ([datagram], count)
    assert min(noise.done[harm] for harm in Noise.HARMS) > 0
    assert "frames sent again" in (tmp_path / "console.log").read_text()


def test_a_new_rig_takes_over_in_the_middle_of_an_output(kit):
    channel = kit._device._channel
    assert channel._exchange(Kind.DESCRIBE, b"", 60).kind == Kind.TEXT
    channel.sync(60)
    assert channel.request(Kind.STEP, bytes(16)).refusal == "the request is out of turn"
    assert "larger than" in channel.request(Kind.LOAD, bytes(2065)).refusal
    assert channel.request(Kind.DESCRIBE).of(Kind.TEXT)[0] == b"a mirror"


def test_a_frame_is_as_the_reference_shows_it():
    line = Frame(Kind.SYNC, 0x1234).encode()
    assert f"`{line.hex(' ')}`" in (KIT.parents[1] / "docs/reference/kit-protocol.md").read_text()
    assert decode(b"half a print~" + line[:3] + b"\x11" + line[3:-1] + b"\r") == Frame(
        Kind.SYNC, 0x1234
    )
