import pytest

from aerorig.events.log import EventLog
from aerorig.protocols.dtls.configuration import Configuration
from aerorig.protocols.dtls.profile import Profile
from aerorig.scenarios.mutation import LINK
from aerorig.scenarios.trial import Trials


@pytest.fixture
def trials(bench):
    """Gives trials on the agent's bench, or on another. Other keywords are profile keys."""

    def trials(on=bench, log=None, seed=1, **dtls):
        link = on.file.link.choose("packet", LINK)
        return Trials(on, log or EventLog(), Configuration(link, Profile().amended(dtls), seed))

    return trials
