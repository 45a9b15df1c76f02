"""Certificates and keys as Debian's `openssl` and the `cryptography` package write them."""

import base64
import json
import subprocess
from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from aerorig.core.errors import UsageError
from aerorig.events import DatagramSent
from aerorig.protocols.dtls.certificates.key_files import PASSWORD_VARIABLE

PASSWORD = "Flügel 7 $ecret"
P256 = "ec -pkeyopt ec_paramgen_curve:P-256"
PSS_384 = "rsa_pss_keygen_md:sha384 -pkeyopt rsa_pss_keygen_mgf1_md:sha384"
EXPORT = "pkcs12 -export -in leaf.pem -inkey leaf.key -certfile authority.pem"


def openssl(folder, *commands):
    for command in commands:
        words = [f"pass:{PASSWORD}" if word == "PASS" else word for word in command.split()]
        subprocess.run(["openssl", *words], cwd=folder, check=True, capture_output=True)


def certificate(name, kind, issuer=None):
    subject = "ground.test" if issuer == "authority" else name
    command = (
        f"req -x509 -nodes -newkey {kind} -subj /CN={subject} -keyout {name}.key -out {name}.pem"
    )
    return command + (f" -CA {issuer}.pem -CAkey {issuer}.key" if issuer else "")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A root, an authority and a leaf, in every form."""
    folder = tmp_path_factory.mktemp("files")
    openssl(
        folder,
        certificate("root", P256),
        certificate("authority", P256, "root"),
        certificate("leaf", P256, "authority"),
        certificate("other", P256, "authority"),
        certificate("edwards", "ed25519", "authority"),
        certificate("small", "rsa:1024", "authority"),
        certificate("koblitz", "ec -pkeyopt ec_paramgen_curve:secp256k1", "authority"),
        f"{EXPORT} -passout PASS -out aes.p12",
        f"{EXPORT} -passout PASS -legacy -out rc2.pfx",
        f"{EXPORT} -passout pass: -out open.p12",
        "pkcs12 -export -nokeys -in root.pem -passout PASS -out root.p12",
        "pkcs12 -in aes.p12 -passin PASS -passout PASS -out bags.pem",
        "crl2pkcs7 -nocrl -certfile authority.pem -certfile leaf.pem -out chain.p7b",
        "pkcs7 -in chain.p7b -outform DER -out chain.p7c",
        "crl2pkcs7 -nocrl -certfile root.pem -outform DER -out root.p7b",
        "x509 -in root.pem -addtrust serverAuth -out trusted.pem",
        "pkey -in leaf.key -aes256 -passout PASS -out aes.key",
        "pkey -in leaf.key -des3 -passout PASS -out des3.key",
        "pkey -in leaf.key -camellia256 -passout PASS -out camellia.key",
        "ec -in leaf.key -des3 -passout PASS -out traditional.key",
        "pkcs8 -topk8 -in leaf.key -scrypt -passout PASS -outform DER -out scrypt.der",
        "pkcs8 -topk8 -in leaf.key -v1 PBE-SHA1-3DES -passout PASS -out pbes1.key",
        "ec -in leaf.key -outform DER -out leaf.der",
        "ec -in other.key -outform DER -out other.der",
    )

    def read(name):
        return (folder / name).read_bytes()

    key = serialization.load_pem_private_key(read("leaf.key"), None)
    leaf, authority = x509.load_pem_x509_certificates(read("leaf.pem") + read("authority.pem"))
    locked = serialization.BestAvailableEncryption(PASSWORD.encode())
    point_bytes = 65
    for name, content in {
        "chain.pem": read("leaf.pem") + read("authority.pem"),
        "windows.p7b": read("chain.p7b").replace(b"PKCS7", b"CERTIFICATE").replace(b"\n", b"\r\n"),
        "python.p12": pkcs12.serialize_key_and_certificates(b"g", key, leaf, [authority], locked),
        "halves.der": read("other.der")[:-point_bytes] + read("leaf.der")[-point_bytes:],
        "cut.p12": read("aes.p12")[:-20],
    }.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def own(prepare, folder, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)

    def own(certificate, key=None, trust="root.pem", **settings):
        files = {"server_certificate": certificate, "server_key": key, "trust": trust}
        paths = {name: folder / file for name, file in files.items() if file}
        return prepare("packet", **paths, **settings)

    return own


@pytest.mark.parametrize(
    ("name", "kind", "schemes"),
    [
        ("RSA-3072", "rsa:3072", (0x0804, 0x0804)),
        ("RSA-4096", "rsa:4096", (0x0804, 0x0804)),
        pytest.param("RSA-8192", "rsa:8192", (0x0804, 0x0804), marks=pytest.mark.long),
        ("RSA-PSS-2048", "rsa-pss -pkeyopt rsa_keygen_bits:2048", (0x0809, 0x0809)),
        (
            "RSA-PSS-3072",
            f"rsa-pss -pkeyopt rsa_keygen_bits:3072 -pkeyopt {PSS_384}",
            (0x080A,) * 2,
        ),
        ("Ed25519", "ed25519", (0x0807, 0x0807)),
        ("Ed448", "ed448", (0x0808, 0x0808)),
        ("ECDSA-brainpoolP256r1", "ec -pkeyopt group:brainpoolP256r1", (0x0403, 0x081A)),
        ("ECDSA-brainpoolP384r1", "ec -pkeyopt group:brainpoolP384r1", (0x0503, 0x081B)),
        ("ECDSA-brainpoolP512r1", "ec -pkeyopt group:brainpoolP512r1", (0x0603, 0x081C)),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_each_kind_of_key_signs_under_its_scheme_and_is_named(own, tmp_path, name, kind, schemes):
    openssl(tmp_path, certificate("ground.test", kind))
    file, key = tmp_path / "ground.test.pem", tmp_path / "ground.test.key"
    both = {"mutual": True, "client_certificate": file, "client_key": key}
    for dtls, scheme in zip(("1.2", "1.3"), schemes, strict=True):
        for offer in ("chosen", "stock"):
            scenario = own(file, key, file, dtls=dtls, kex="X25519", offer=offer, **both)
            result = scenario.measure()

            assert (result.error, result.cert, result.client_cert) == (None, name, name)
            assert set(scenario.session.dtls.wire.signature_scheme.values()) == {scheme}


@pytest.mark.parametrize(
    "files",
    [
        ("aes.p12",),
        ("rc2.pfx",),
        ("open.p12",),
        ("python.p12",),
        ("bags.pem",),
        ("chain.pem", "aes.p12"),
        ("chain.p7b", "leaf.key", "root.p7b"),
        ("chain.p7c", "aes.key", "root.p12"),
        ("windows.p7b", "des3.key", "trusted.pem"),
        ("chain.pem", "traditional.key"),
        ("chain.pem", "scrypt.der"),
        ("chain.pem", "pbes1.key"),
    ],
    ids="+".join,
)
def test_every_form_gives_the_bytes_that_plain_files_give(own, files):
    def datagrams(*files):
        # The client's certificate is issued after the files are read, from the same seed.
        scenario = own(*files, mutual=True, certificate_time=today)
        assert scenario.measure().error is None
        return [each.payload for each in scenario.record.of(DatagramSent)]

    today = datetime.now(UTC)
    assert datagrams(*files) == datagrams("chain.pem", "leaf.key")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (("chain.pem", "other.key"), "doesn't match the certificate: both are ECDSA-P256"),
        (("chain.pem", "edwards.key"), "it is Ed25519, and the certificate's is ECDSA-P256"),
        (("chain.pem", "halves.der"), "ECDSA-P256, and its private and public halves don't match"),
        (("small.pem", "small.key"), r"its key is RSA \(1024 bits\), which is not among"),
        (("koblitz.pem", "koblitz.key"), r"its key is EC \(secp256k1\), which is not among"),
        (("chain.pem", "camellia.key"), "encrypted in a way that this build lacks"),
        (("chain.pem", "root.p12"), "the PKCS #12 file has no key"),
        (("chain.pem",), "no BEGIN PRIVATE KEY block; .* set server_key"),
        (("cut.p12",), "neither PEM nor whole DER certificates, PKCS #7 or PKCS #12"),
    ],
)
def test_a_key_that_cannot_be_used_has_its_type_and_the_reason_named(own, files, cause):
    with pytest.raises(UsageError, match=cause):
        own(*files)


@pytest.mark.parametrize("key", ["aes.p12", "rc2.pfx", "aes.key", "traditional.key", "scrypt.der"])
def test_a_missing_password_is_told_from_a_wrong_one(own, monkeypatch, key):
    monkeypatch.delenv(PASSWORD_VARIABLE)
    with pytest.raises(UsageError, match=f"no password is given; set {PASSWORD_VARIABLE} or"):
        own("chain.pem", key)
    monkeypatch.setenv(PASSWORD_VARIABLE, "the client's")
    with pytest.raises(UsageError, match=f"another password.*; check {PASSWORD_VARIABLE}$"):
        own("chain.pem", key)
    monkeypatch.setenv("AERORIG_SERVER_KEY_PASSWORD", PASSWORD)
    assert own("chain.pem", key).measure().error is None


def test_a_bundle_holds_neither_the_password_nor_the_key(aerorig, folder, tmp_path, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, PASSWORD)
    files = {"server_certificate": folder / "aes.p12", "trust": folder / "root.pem"}
    (tmp_path / "lab.toml").write_text("".join(f'{k} = "{v}"\n' for k, v in files.items()))
    (tmp_path / "mine.robot").write_text(
        "*** Settings ***\nLibrary    aerorig.keywords.Aerorig\n*** Test Cases ***\n"
        "A\n    Use Link    packet\n    Use Profile    lab.toml\n    Complete Handshake\n"
    )
    done = aerorig("run", "mine.robot", "--out", "out")
    kept = [file.read_bytes() for file in (tmp_path / "out").rglob("*") if file.is_file()]
    store, key = (folder / "aes.p12").read_bytes(), (folder / "leaf.key").read_bytes()
    secrets = [PASSWORD.encode(), json.dumps(PASSWORD).encode(), key.splitlines()[2]]
    secrets += [store, base64.b64encode(store)[:600]]

    assert (done.code, len(kept) > 5) == (0, True), done.out
    for content in (*kept, done.out.encode(), done.err.encode()):
        assert not [secret for secret in secrets if secret in content]
