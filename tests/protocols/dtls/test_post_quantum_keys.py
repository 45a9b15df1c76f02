"""Post-quantum keys in other libraries' layouts: the rig's own rewritten, and theirs if at hand."""

import base64
import os
import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from aerorig.targets.caller import RefusedError

SEQUENCE, OCTETS, BITS = 0x30, 0x04, 0x03
VERSION_0 = bytes.fromhex("020100")
FALCON_512, FALCON_512_OF_2023 = bytes.fromhex("06052bce0f030b"), bytes.fromhex("06052bce0f0306")


def der(tag, *parts):
    body = b"".join(parts)
    size = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
    return bytes([tag]) + (size if len(body) < 128 else bytes([128 + len(size)]) + size) + body


def fields(data):
    """Give the contents of each value in a row of them."""
    while data:
        start = 2 + max(data[1] - 128, 0)
        end = start + (int.from_bytes(data[2:start]) if start > 2 else data[1])
        yield data[start:end]
        data = data[end:]


def unarmoured(pem):
    return base64.b64decode("".join(pem.splitlines()[1:-1]))


class Pair:
    """A certificate of the agent's, and the pieces of its key."""

    def __init__(self, certificate_agent, name):
        dates = {"not_before": 0, "not_after": 1}
        issued = certificate_agent.issue(
            algorithm=name, subject="ground.test", issuer=None, **dates
        )
        self.certificate, self.pem = unarmoured(issued.certificate), issued.key
        _, self.oid, wrapped = fields(*fields(unarmoured(issued.key)))
        (self.inner,) = fields(wrapped)
        public_bytes = certificate_agent.catalogue.find(name.removeprefix("P256_")).public_key_bytes
        self.private, self.public = self.inner[:-public_bytes], self.inner[-public_bytes:]

    def key(self, content, oid=None):
        return der(SEQUENCE, VERSION_0, der(SEQUENCE, oid or self.oid), der(OCTETS, content))


def pieces(data, *sizes):
    for size in sizes:
        yield data[:size]
        data = data[size:]


def without_public(pair):
    return pair.key(der(OCTETS, pair.private))


def bare_in_version_2(pair):
    return pair.key(pair.private).replace(VERSION_0, bytes.fromhex("020101"), 1)


def bouncy_castle_falcon(pair):
    degree = 1 << pair.public[0]
    small = degree * (6 if degree == 512 else 5) // 8
    secret = (der(OCTETS, each) for each in pieces(pair.private[1:], small, small, degree))
    public = der(SEQUENCE, der(OCTETS, pair.public[1:]))
    return pair.key(der(SEQUENCE, VERSION_0, *secret, public))


def bouncy_castle_dilithium(pair):
    secret = (der(BITS, b"\0", each) for each in pieces(pair.private, 32, 32, 32, 384, 384, 1664))
    return pair.key(der(SEQUENCE, VERSION_0, *secret))


LAYOUTS = [
    ("Dilithium2", without_public),
    ("Falcon-512", without_public),
    ("P256_Falcon-512", without_public),
    ("SPHINCS+-SHA2-128f-simple", without_public),
    ("Dilithium2", bare_in_version_2),
    ("Falcon-512", bouncy_castle_falcon),
    ("Falcon-1024", bouncy_castle_falcon),
    ("Dilithium2", bouncy_castle_dilithium),
]


@pytest.mark.parametrize(("name", "layout"), LAYOUTS)
def test_another_layout_gives_the_same_key_and_only_with_its_certificate(bench, name, layout):
    pair, stranger = Pair(bench.certificate_agent, name), Pair(bench.certificate_agent, name)

    assert bench.certificate_agent.read_credentials(pair.certificate, layout(pair)).key == pair.pem
    with pytest.raises(RefusedError, match=f"doesn't match .*: both are {re.escape(name)},"):
        bench.certificate_agent.read_credentials(pair.certificate, layout(stranger))


def test_falcon_under_an_earlier_oid_is_falcon(bench):
    pair = Pair(bench.certificate_agent, "Falcon-512")
    certificate = pair.certificate.replace(FALCON_512, FALCON_512_OF_2023)
    key = without_public(pair).replace(FALCON_512, FALCON_512_OF_2023)
    read = bench.certificate_agent.read_credentials(certificate, key)

    assert certificate != pair.certificate
    assert (read.certificates[0].algorithm, read.key) == ("Falcon-512", pair.pem)


def test_a_key_that_cannot_be_used_has_its_type_and_the_reason_named(bench):
    pair, stranger = (
        Pair(bench.certificate_agent, "Falcon-512"),
        Pair(bench.certificate_agent, "Falcon-512"),
    )
    composite = bytes.fromhex("06082b06010505070628")
    padded = pair.certificate.replace(FALCON_512, bytes.fromhex("06052bce0f0310"))
    for certificate, key, cause in [
        (None, pair.key(der(OCTETS, stranger.private, pair.public)), "Falcon-512, .*halves don't"),
        (None, pair.key(der(OCTETS, pair.inner[1:])), "Falcon-512, .*has the wrong length"),
        (None, pair.key(b"seed"), "Falcon-512, .*layout that isn't known"),
        (None, pair.key(b"seed", composite), r"a composite \(1.3.6.1.5.5.7.6.40\), .*lacks"),
        (padded, without_public(pair), r"certificate's key is a variant of Falcon \(1.3.9999.3.16"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            bench.certificate_agent.read_credentials(certificate or pair.certificate, key)


def test_ml_dsa_whose_seed_is_another_keys_is_refused(bench):
    dates = {"not_before": 0, "not_after": 1}
    issued = bench.certificate_agent.issue(algorithm="ML-DSA-44", subject="a", issuer=None, **dates)
    key = bytearray(unarmoured(issued.key))
    key[key.index(b"\x04\x20") + 2] ^= 1

    with pytest.raises(RefusedError, match=r"ML-DSA-44, .*does not match .*seed"):
        bench.certificate_agent.read_credentials(issued.certificate.encode(), bytes(key))


@pytest.fixture
def hackathon():
    """Gives the files in one provider's archive, by their names."""
    folder = os.environ.get("AERORIG_PQC_CERTIFICATES")
    if not folder:
        pytest.skip("AERORIG_PQC_CERTIFICATES does not name IETF-Hackathon/pqc-certificates")

    def hackathon(name):
        with zipfile.ZipFile(Path(folder, "providers", name)) as archive:
            return {each: archive.read(each) for each in archive.namelist()}

    return hackathon


@pytest.mark.long
@pytest.mark.parametrize(
    ("archive", "families"),
    [
        ("bc/artifacts_certs_r5.zip", {"Falcon": 2, "ML-DSA": 9, "SLH-DSA": 12}),
        ("ossl35/artifacts_certs_r5.zip", {"ML-DSA": 9, "SLH-DSA": 12}),
        (
            "oqs-provider/historical_artifacts/artifacts-ietf117.zip",
            {"Dilithium": 3, "Falcon": 2, "SPHINCS+": 12},
        ),
    ],
)
def test_other_libraries_keys_sign_handshakes(
    handshake, bench, hackathon, tmp_path, archive, families
):
    """Their certificates are authorities', so the handshake carries the bare key."""
    files, used = hackathon(archive), Counter()
    for name, key in files.items():
        stem = re.sub(r"(_seed|_both|_expandedkey)?_priv\.der$", "", name)
        root = files.get(f"{stem}_ta.der") or (stem.endswith("/ta") and files[f"{stem}.der"])
        if not root or not bench.certificate_agent.read_credentials(root).certificates[0].algorithm:
            continue
        (certificate := tmp_path / "root.der").write_bytes(root)
        (tmp_path / "key.der").write_bytes(key)
        own = {"server_certificate": certificate, "server_key": tmp_path / "key.der"}
        result = handshake("packet", **own, trust=certificate, raw_keys=True)

        assert result.error is None, name
        used[bench.certificate_agent.catalogue.find(result.cert).family] += 1
    assert used == families
