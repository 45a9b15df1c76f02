import pytest

from aerorig.bench.links import Links
from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread
from aerorig.core.errors import UsageError


def configurations(tmp_path, text, **only):
    (tmp_path / "mine.toml").write_text(text)
    return spread(*load_campaign(str(tmp_path / "mine.toml")), Links(), only)


def test_cases_and_link_tables_combine_with_the_matrix(tmp_path):
    (tmp_path / "small.toml").write_text("server_mtu = 300")
    text = """
        [matrix]
        link = ["vhf", "hf"]
        kex = "P-256"
        [matrix.hf]
        rate = [300, 1800]
        [[case]]
        profile = "small.toml"
        [[case]]
        label = "other"
        link = "hf"
        kex = "X25519"
    """
    found = configurations(tmp_path, text)

    assert [(c.link.rate, c.profile.kex, c.profile.server_mtu) for c in found] == [
        (31_500, "P-256", 300),
        (300, "P-256", 300),
        (1800, "P-256", 300),
        (300, "X25519", 1200),
        (1800, "X25519", 1200),
    ]
    assert len(configurations(tmp_path, text, label="other", rate="300")) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("run = 5", "did you mean runs"),
        ("[matrix]\nsnr = [10]", "did you mean snr_db"),
        ("[matrix]\nkex = []", "empty list"),
        ("[matrix]\nmtu = [300, 300]", "lists a value twice"),
        (
            "[matrix]\nlink = 'hf'\nwindow = 2",
            r"hf link has no window; put it under \[matrix.vhf\]",
        ),
        ("[matrix.uhf]\nrate = 1", "unknown link 'uhf'"),
        ("[matrix]\nloss = [0.1, 5]", "loss = 5"),
        (f"[matrix]\nmtu = {[*range(300, 500)]}\nsnr_db = {[*range(200)]}", "over 20,000"),
    ],
)
def test_a_faulty_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=rf"mine\.toml.*{cause}"):
        configurations(tmp_path, text)


def test_presets_from_the_command_line_replace_all_of_the_file_s(tmp_path):
    text = "[matrix]\nconditions = ['quiet', 'operational']\n[[case]]\n[case.vhf]\n"
    (tmp_path / "mine.toml").write_text(f"{text}equipment = 'deployed'")
    file, source = load_campaign(str(tmp_path / "mine.toml"))

    (only,) = spread(file.with_presets(equipment="Ideal", conditions="quiet"), source, Links(), {})
    assert only.link.presets == {"equipment": "ideal", "conditions": "quiet"}
    with pytest.raises(UsageError, match="did you mean deployed"):
        file.with_presets(equipment="deploy")


@pytest.mark.parametrize("name", ["embedded", "networks", "sealed", "shortcuts", "hamel2023"])
def test_shipped_campaigns_rank_in_service_but_for_the_theses(name):
    """Neither thesis had loss or other traffic. A quiet channel can never meet a budget."""
    found = {
        tuple(each.link.presets.values()) for each in spread(*load_campaign(name), Links(), {})
    }

    assert found == {("deployed", "quiet" if name in ("hamel2023", "embedded") else "operational")}
