import pytest
from robot.libdocpkg import LibraryDocumentation

from aerorig.core import shipped
from aerorig.core.errors import UsageError
from aerorig.evidence.catalogue.file import find_catalogue, read_catalogue
from aerorig.suites.cases import is_check
from aerorig.suites.criteria import LIBRARY
from aerorig.suites.selection import select

EXPECTED = [("R-1", 'Le délai, au plus 8 s; "toujours".'), ("R-2", "Two lines.")]
QUOTED = '"Le délai, au plus 8 s; ""toujours""."'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f"id,text\nR-1,{QUOTED}\nR-2,Two lines."),
        ("a.CSV", f'\ufeffID;Text;\r\nR-1;{QUOTED};\r\n;;\r\n R-2 ;"Two\r\nlines.";\r\n'),
        (
            "a.csv",
            f'sep=,\nNeeds\n\n"By","Requirement","Req_ID"\nx, {QUOTED},R-1\n,Two lines.,R-2',
        ),
        (
            "a.txt",
            f"id\ttext\rR-1\t{QUOTED.replace('é', 'e' + chr(0x301))}\rR-2\tTwo\u00a0lines.\r",
        ),
        (
            "a.toml",
            f"\ufeff[[requirement]]\r\nid = 'R-1'\r\ntext = '{EXPECTED[0][1]}'\r\n"
            "[[requirement]]\r\nid = 'R-2'\r\ntext = '''\r\nTwo\r\n  lines.'''\r\n",
        ),
    ],
)
def test_a_catalogue_reads_the_same_however_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())

    assert [(each.id, each.text) for each in read_catalogue(tmp_path / name)] == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"Title\nid,text\nR-1,fast, and safe\n", "line 3 has more cells"),
        ("a.csv", b'id,text\nR-1,"open\nR-2,next\n', "check the quotes"),
        ("a.csv", b"id,text\nR-1,a\nr-1,b\n", "line 3: r-1 is there twice"),
        ("a.csv", b"id,text\nR-1\n", "line 2: 'R-1' has no text"),
        ("a.csv", b"id,text\n,orphan\n", "line 2: 'orphan' has no id"),
        ("a.csv", b"id,text\nR-1,d\x81lai\n", "save it as CSV UTF-8"),
        ("a.csv", b"R-1,no header\n", "no header row"),
        ("a.csv", b"id,text\n", "holds no requirement"),
        ("a.toml", b"[[requirement]]\nid = 'R'\ntext = 'a'\nsorce = 'b'\n", "did you mean source"),
        ("a.toml", b"version = 2\n", "version"),
    ],
)
def test_a_faulty_catalogue_is_refused_with_its_cause(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)

    with pytest.raises(UsageError, match=words):
        read_catalogue(tmp_path / name)


def test_the_shipped_suites_and_catalogue_cover_each_other():
    cases = select([file.stem for file in shipped.SUITES.glob("*.robot")], (), ()).cases
    catalogue = {each.id for each in read_catalogue(find_catalogue(None))}

    assert {name for case in cases for name in case.requirements} == catalogue
    for case in cases:
        assert case.id.isupper(), f"{case.name} needs an id: tag"
        assert all((case.requirements, case.purpose, case.criteria)), case.id


def test_the_self_test_suite_seeds_a_fault_for_every_check():
    keywords = {each.name for each in LibraryDocumentation(LIBRARY).keywords}
    steps = (
        step.split("    ") for case in select(["self-test"], (), ()).cases for step in case.criteria
    )
    seeded = {words[1] for words in steps if words[0] == "Check Should Fail"}

    assert set(filter(is_check, keywords)) - {"Check Should Fail"} == seeded


def test_a_check_that_holds_or_errs_is_not_taken_for_a_seeded_fault(aerorig, tmp_path):
    steps = ("Complete Handshake", "No Such Keyword")
    tests = "".join(f"T{n}\n    Check Should Fail    {step}\n" for n, step in enumerate(steps))
    text = f"*** Settings ***\nLibrary    {LIBRARY}\n*** Test Cases ***\n{tests}"
    (tmp_path / "mine.robot").write_text(text)
    held, erred = aerorig("run", "mine.robot", "--json").lines

    assert (held["verdict"], erred["verdict"]) == ("failed", "failed")
    assert "is a pass, but" in held["message"]
    assert "is an error, but" in erred["message"]
