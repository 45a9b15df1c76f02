import pytest

from aerorig.analysis import refusal
from aerorig.analysis.picks import make_pick
from aerorig.analysis.refusal import Provocation
from aerorig.protocols.dtls.faults.kinds import Alter
from aerorig.protocols.dtls.faults.provocations import provocation
from aerorig.protocols.dtls.profile import Profile

WRONG_FINISHED = (Alter(make_pick("Finished", "server")),)


@pytest.mark.parametrize(("dtls", "alert"), [("1.2", None), ("1.3", "decrypt_error")])
def test_only_dtls_13_names_the_alert_for_a_wrong_finished(dtls, alert):
    asked = provocation(Profile(), WRONG_FINISHED, dtls)

    assert (asked.what, asked.alert) == ("a wrong Finished", alert)


def test_an_alert_is_wrong_only_where_a_clause_names_another(prepare):
    scenario = prepare("packet", run={"faults": WRONG_FINISHED})
    scenario.measure()

    def wrong(*rule):
        return refusal.forbidden_alert(scenario.session.dtls, "client", Provocation("it", *rule))

    assert wrong() is wrong("decrypt_error", "the clause") is None
    assert (
        wrong("decode_error", "RFC 1, 2")
        == "decrypt_error, where RFC 1, 2, allows only decode_error"
    )


@pytest.mark.parametrize(("dtls", "checker"), [("1.2", "client"), ("1.3", "server")])
def test_a_finished_from_before_the_flaw_is_no_acceptance(prepare, dtls, checker):
    sender = {"client": "server", "server": "client"}[checker]
    scenario = prepare("packet", dtls=dtls, run={"faults": (Alter(make_pick("Finished", sender)),)})
    scenario.measure()
    record = scenario.session.dtls

    assert record.picked(make_pick("Finished", checker))
    assert refusal.acceptance(record, checker) is None
