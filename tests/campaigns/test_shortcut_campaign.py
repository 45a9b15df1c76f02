"""A campaign must not rank a shortcut as if it had given nothing up."""

from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread
from aerorig.report.campaign_rows import ranked


def test_every_shipped_case_completes_and_is_rated_as_the_wire_shows(bench, prepare):
    for case in spread(*load_campaign("shortcuts"), bench.file.link, {"link": "hf"}):
        options = case.profile.model_dump(exclude={"first_contact_link"})
        session = prepare("packet", **options)
        result = session.measure()

        assert result.error is None, case.notes.label
        assert (result.security_tier == "classical") == case.notes.label.startswith("classical")
        assert result.mutual
        assert result.client_authentication != "none"
        assert result.forward_secrecy or case.notes.gives_up


def test_a_faster_reconnection_without_forward_secrecy_ranks_lower(aerorig):
    only = ("--only", "link=vhf", "--only", "stored_sessions=true", "--only", "kex=ML-KEM-512")
    done = aerorig(
        "campaign", "shortcuts", "--conditions", "quiet", "--runs", 1, "--seed", 1, *only, "--json"
    )
    first, *others = ranked(done.lines)

    assert done.code == 0, done.err
    assert first["label"] == "reconnection: stored session, fresh KEM"
    assert [row["security_forward_secrecy"] for row in others] == [False, False]
    assert all(row["mean_total_s"] < first["mean_total_s"] for row in others)
    assert first["mean_first_contact_s"] > first["mean_total_s"]
