"""A campaign must not rank a shortcut as if it had given nothing up."""

from aerorig.campaigns.file import load_campaign
from aerorig.campaigns.matrix import spread
from aerorig.report.campaign_rows import ranked


def test_every_shipped_case_completes_and_is_rated_as_the_wire_shows(bench, prepare):
    for case in spread(*load_campaign("shortcuts"), bench.file.link, {"link": "hf"}):
        if case.profile.early_data or case.profile.connection_id_bytes:
            continue  # tests/wolfssl has these.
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
    only += ("--only", "cert=Falcon-512")
    done = aerorig(
        "campaign", "shortcuts", "--conditions", "quiet", "--runs", 1, "--seed", 1, *only, "--json"
    )
    first, *others = ranked(done.lines)

    assert done.code == 0, done.err
    assert first["label"] == "reconnection: stored session, fresh KEM"
    assert [row["security_forward_secrecy"] for row in others] == [False, False]
    assert all(row["mean_total_s"] < first["mean_total_s"] for row in others)
    assert first["mean_first_contact_s"] > first["mean_total_s"]


def test_what_the_agent_lacks_is_skipped_with_the_way_to_run_it(aerorig):
    only = ("--only", "link=vhf", "--only", "address_change=true", "--conditions", "quiet")
    done = aerorig("campaign", "shortcuts", "--runs", 1, "--seed", 1, *only, "--json")

    assert done.code == 0, done.err
    assert [(row["completed"], row["skipped"]) for row in done.lines] == [
        (1, False),
        *[(0, True)] * 2,
    ]
    assert "make agent-wolfssl" in done.lines[-1]["first_error"]
