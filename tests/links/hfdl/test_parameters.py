import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from aerorig.core.errors import UsageError
from aerorig.core.ids import GROUND
from aerorig.links.hfdl.layer import HfdlLayer
from aerorig.links.station import DtlsFlight


def test_values_may_be_text_as_on_a_command_line():
    assert HfdlLayer(rate="300", load="0.25") == HfdlLayer(rate=300, load=0.25)


@pytest.mark.parametrize(
    "fields",
    [{"rate": 900}, {"rate": "fast"}, {"load": 1}, {"load": -0.1}, {"load": "nan"}, {"lod": 0}],
)
def test_bad_values_are_refused_with_one_error(fields):
    with pytest.raises(ValidationError) as caught:
        HfdlLayer(**fields)
    assert [error["loc"] for error in caught.value.errors()] == [tuple(fields)]


def test_a_lead_that_the_frame_cannot_hold_is_refused():
    with pytest.raises(UsageError, match="use 0 to 4 s"):
        HfdlLayer().stations(1, 4.1)
    with pytest.raises(UsageError, match="use 0 to 4 s"):
        HfdlLayer().delivery_bound_s(DtlsFlight(GROUND, (1,)), 4.1)


def test_the_manual_lists_every_parameter():
    page = (Path(__file__).parents[3] / "docs/reference/settings.md").read_text()
    sections = (page.partition(f"# {name}\n")[2] for name in ("Every link", "The HF link"))
    manual = "".join(section.partition("\n#")[0] for section in sections)
    assert set(HfdlLayer.model_fields) <= set(re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE))
