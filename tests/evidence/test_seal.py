import base64
import hashlib
import json
import os
import stat

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from aerorig.core.errors import EvidenceError
from aerorig.evidence.keys import generate_key, load_public_key, load_signing_key
from aerorig.evidence.seal import SEAL_NAME, seal
from aerorig.evidence.verify import UNFINISHED, countersign, verify


@pytest.fixture
def key(tmp_path):
    def key(name, **kind):
        generate_key(tmp_path / name, **kind)
        return load_signing_key(tmp_path / name)

    return key


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "bundle"
    (folder / "deep").mkdir(parents=True)
    (folder / "résumé 1.txt").write_text("passed\n")
    (folder / "deep" / "data").write_bytes(bytes(range(9)))
    return folder


def test_no_byte_of_a_countersigned_folder_can_change(folder, key):
    lab, reviewer = key("lab"), key("reviewer")
    seal(folder, lab)
    assert countersign(folder, reviewer, [lab.public]).trusted == [
        lab.public.id,
        reviewer.public.id,
    ]

    for path in [path for path in folder.rglob("*") if path.is_file()]:
        original = path.read_bytes()
        for place, byte in enumerate(original):
            # A flipped low bit reaches base64's spare bits; a tab is white space to JSON and PEM.
            for other in {byte ^ 1, ord("\t") if byte in b" \n" else byte ^ 1}:
                path.write_bytes(original[:place] + bytes([other]) + original[place + 1 :])
                assert not verify(folder).ok, (path, place, other)
        path.write_bytes(original)
    assert verify(folder, [lab.public, reviewer.public]).ok


def test_the_seal_follows_dsse_and_in_toto_without_our_code(folder, key):
    lab = key("lab")
    seal(folder, lab)
    envelope = json.loads((folder / SEAL_NAME).read_text())
    payload = base64.b64decode(envelope["payload"])

    signed = b"DSSEv1 28 application/vnd.in-toto+json %d %b" % (len(payload), payload)
    signature = base64.b64decode(envelope["signatures"][0]["sig"])
    load_pem_public_key(lab.public.pem).verify(signature, signed)
    statement = json.loads(payload)
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    digest = {"sha256": hashlib.sha256(b"passed\n").hexdigest()}
    assert {"name": "résumé 1.txt", "digest": digest} in statement["subject"]


def test_each_difference_is_named(folder, key, tmp_path):
    (folder / "linked").write_text("same")
    seal(folder, key("lab"), finished=False)
    (folder / "résumé 1.txt").write_text("failed\n")
    (folder / "deep" / "data").unlink()
    (folder / "linked").rename(tmp_path / "outside")
    (folder / "linked").symlink_to(tmp_path / "outside")
    (folder / "empty").mkdir()
    (folder / "up").symlink_to(tmp_path)
    (folder / "signers" / "note").touch()
    (folder / os.fsdecode(b"\xff\x1b[2J")).touch()
    stranger = key("stranger").public

    assert verify(folder, [stranger]).problems == [
        f"wrong key: no good signature is by key {stranger.id}",
        "missing: deep/data",
        "changed: linked is no longer a regular file",
        "changed: résumé 1.txt",
        r"added: '\udcff\x1b[2J'",
        "added: empty/",
        "added: signers/note",
        "added: up (a symbolic link)",
        UNFINISHED,
    ]


def test_a_folder_sealed_again_by_someone_else_is_not_trusted(folder, key):
    lab = key("lab")
    seal(folder, lab)
    seal(folder, key("forger"))
    assert verify(folder, [lab.public]).problems[0].startswith("wrong key")
    seal(folder, None)
    assert verify(folder, [lab.public]).problems[0].startswith("unsigned")


def test_a_stripped_signature_is_missed(folder, key):
    seal(folder, key("lab"))
    envelope = json.loads((folder / SEAL_NAME).read_text()) | {"signatures": []}
    (folder / SEAL_NAME).write_text(json.dumps(envelope, indent=1) + "\n")

    assert "missing: the signature of key" in verify(folder).problems[0]


def test_a_changed_folder_is_not_countersigned(folder, key):
    seal(folder, key("lab"))
    before = (folder / SEAL_NAME).read_bytes()
    (folder / "extra").touch()

    assert countersign(folder, key("reviewer")).problems == ["added: extra"]
    assert (folder / SEAL_NAME).read_bytes() == before


def test_a_post_quantum_key_signs(folder, key):
    lab = key("lab", post_quantum=True)
    seal(folder, lab)

    assert lab.public.verifier.scheme.startswith("ml-dsa-65")
    assert verify(folder, [lab.public]).trusted == [lab.public.id]


def test_keys_are_private_never_overwritten_and_not_confused(tmp_path):
    private, public = tmp_path / "lab", tmp_path / "lab.pub"
    made = generate_key(private)

    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    with pytest.raises(EvidenceError, match="never overwritten"):
        generate_key(private)
    with pytest.raises(EvidenceError, match="is a public key"):
        load_signing_key(public)
    with pytest.raises(EvidenceError, match="is a private key"):
        load_public_key(private)
    public.write_bytes(b"\xef\xbb\xbf" + made.pem.replace(b"\n", b"\r\n"))
    assert load_public_key(public).id == made.id
