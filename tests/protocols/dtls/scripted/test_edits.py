import pytest

from aerorig.core.errors import UsageError
from aerorig.protocols.dtls.scripted.edits import EDITS, edit_field
from aerorig.protocols.dtls.scripted.fields import Field, body

CHANGED = {
    "empty": "0200ee",
    "zeros": "060400000000ee",
    "shortened": "0503a0a1a2ee",
    "lengthened": "0705a0a1a2a300ee",
    "halved": "0402a0a1ee",
    "flipped": "0604a0a1a3a3ee",
    "Flipped  at -1": "0604a0a1a2a2ee",
    "cut to 1": "0301a0ee",
    "set to FE fd*2": "0503fefdfdee",
    "starting with 0102": "06040102a2a3ee",
    "ending in 0102": "0604a0a10102ee",
    "preceded by 01": "070501a0a1a2a3ee",
    "followed by 01": "0705a0a1a2a301ee",
    "overwritten with 010203 at 2": "0604a0a10102ee",
    "removed": "01ee",
    "doubled": "0b04a0a1a2a304a0a1a2a3ee",
    "overstated": "0605a0a1a2a3ee",
    "understated": "0603a0a1a2a3ee",
}


@pytest.mark.parametrize(("words", "expected"), CHANGED.items())
def test_a_change_leaves_the_lengths_around_it_right(words, expected):
    inner = Field("inner", bytes.fromhex("a0a1a2a3"), 1)
    message = body(Field("outer", [inner, Field("last", b"\xee")], 1))
    edit_field(message.find("outer/inner"), words)

    assert message.encoded.hex() == expected
    assert len(CHANGED) == len(EDITS)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fliped", "choose from: empty, zeros"),
        ("set to 0x01", "pairs of hexadecimal digits"),
        ("set to abc", "pairs of hexadecimal digits"),
        ("set to 00*99999", "longer than 60,000 bytes"),
    ],
)
def test_a_mistyped_change_is_refused_with_its_cause(words, cause):
    with pytest.raises(UsageError, match=cause):
        edit_field(Field("any", b"1"), words)
