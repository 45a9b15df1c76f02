import pytest

from aerorig.bench.file import DEFAULT_POLICY
from aerorig.bench.policy import load_policy
from aerorig.core.errors import UsageError
from aerorig.wire.suites import SUITE_NAMES, why_broken


@pytest.fixture
def load(bench, tmp_path):
    def load(text):
        (tmp_path / "mine.toml").write_text(text)
        return load_policy(tmp_path / "mine.toml", bench)

    return load


def allowed(policy, kind):
    return set(policy.names(kind, policy.allowed[kind]))


def test_the_defaults_patterns_let_in_nothing_weak(bench):
    policy = load_policy(DEFAULT_POLICY, bench)
    assert policy.paths == [DEFAULT_POLICY]
    for name in allowed(policy, "suites"):
        assert not any(each in name for each in ("CBC", "CCM_8", "TLS_RSA", "ECDH_", "TLS_DH"))
        assert not why_broken(name)
    assert len(policy.forbidden("suites")) > len(SUITE_NAMES) - 30
    assert not [n for n in allowed(policy, "groups") if n.startswith(("sec", "arb")) or "yber" in n]
    assert not [n for n in allowed(policy, "signatures") if n.endswith(("sha1", "md5"))]
    assert {"X25519MLKEM768", "ML-KEM-512", "P-384"} <= allowed(policy, "groups")


def test_names_as_users_spell_them_and_what_is_left_out(load):
    policy = load(
        '\ufeff[versions]\r\nallowed = 1.3\r\n[groups]\r\nallowed = ["secp384r1", "mlkem768", '
        '"frodokem-640-aes", "0xFE42"]\r\n[signatures]\r\nforbidden = "*_SHA224"\r\n'
    )
    assert allowed(policy, "versions") == {"DTLS 1.3"}
    assert allowed(policy, "groups") == {"P-384", "ML-KEM-768", "FrodoKEM-640-AES", "0xFE42"}
    assert "ed25519" in allowed(policy, "signatures")
    assert "ecdsa_sha224" not in allowed(policy, "signatures")
    assert policy.citation("groups") == "[groups] in mine.toml, line 3"
    assert policy.citation("suites").startswith("[suites] in default.toml, line ")
    assert policy.paths[1] == DEFAULT_POLICY


def test_hashes_as_users_spell_them(load):
    assert load('[certificates]\nhashes = ["SHA-384"]').file.certificates.hashes == ["sha384"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "is empty"),
        ("# to do\nversion = 1", "has no rule"),
        ("version = 2\n[cookies]\nalways = true", "line 1: version"),
        ("[suite]\nallowed = []", "line 1: .*did you mean suites"),
        ("[groups]\nallowed = []", "line 2: groups.allowed"),
        ('[groups]\nallowed = [\n"P-384",\n"P-348"]', "line 4: unknown group 'P-348'"),
        ('[suites]\nforbidden = ["ECDHE-RSA-AES128-SHA"]', "line 2: .*openssl ciphers -stdname"),
        ('[versions]\nforbidden = ["*"]', "line 2: .*leaves no version"),
        ('\n[post_quantum]\nkey_exchange = "yes"', "line 3: .*'required'"),
        ("[cookies]\nmost_amplification = true", "line 2: "),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(load, text, words):
    with pytest.raises(UsageError, match=words):
        load(text)
