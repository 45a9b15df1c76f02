"""An unfinished campaign goes on only with what began it."""

import pytest

from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.folder import Manifest, check_same, read_manifest
from aerorig.campaigns.runner import Campaign
from aerorig.core.errors import UsageError
from aerorig.evidence.provenance import rig_sha256
from tests.protocols.dtls.authorities import Authorities


@pytest.fixture
def manifest(bench, tmp_path):
    def manifest(text="[matrix]\nlink = 'packet'"):
        (tmp_path / "mine.toml").write_text(text)
        made = Campaign(*load_campaign(str(tmp_path / "mine.toml")), bench, 1, {}).manifest
        return Manifest.model_validate_json(made.model_dump_json())

    return manifest


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: m.build.update(rig_sha256="0"), r"build \(rig_sha256 was \w{64}, and is 0\)"),
        (lambda m: m.bench["client"].update(runs_on="board"), "client.runs_on was local"),
        (lambda m: m.bench["radios"].update(vhf={"mode": "radio"}), "radios.vhf.mode was"),
        (lambda m: m.bench_settings.update(client={"host": "pi"}), "client.host was none"),
    ],
)
def test_another_bench_or_source_is_refused(manifest, tmp_path, change, words):
    earlier, now = manifest(), manifest()
    assert earlier.build["rig_sha256"] == rig_sha256()
    check_same(earlier, now, tmp_path)

    change(now)
    with pytest.raises(UsageError, match=words):
        check_same(earlier, now, tmp_path)


def test_a_certificate_that_was_replaced_is_refused(manifest, tmp_path):
    def with_new_certificates():
        Authorities(tmp_path).profile("ECDSA", "ECDSA")
        return manifest("[matrix]\nprofile = 'lab.toml'")

    with pytest.raises(UsageError, match="differs in its files"):
        check_same(with_new_certificates(), with_new_certificates(), tmp_path)


def test_the_first_release_s_campaign_is_read_and_never_added_to(bench, stored):
    earlier = read_manifest(stored / "campaign")
    now = Campaign(*load_campaign(str(stored / "matrix.toml")), bench, 1, {}).manifest

    assert len(earlier.configurations) == len(now.configurations)
    with pytest.raises(UsageError, match=r"differs in its (build|bench)"):
        check_same(earlier, now, stored)
