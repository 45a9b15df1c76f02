"""Catalogues as spreadsheets and requirement tools export them."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

from aerorig.core.errors import UsageError
from aerorig.evidence.catalogue.file import copy_for_bundle, read_catalogue
from aerorig.evidence.catalogue.markup import plain_text
from tests.evidence.running import HEAD
from tests.evidence.test_catalogue import EXPECTED, QUOTED

SAMPLES = Path(__file__).with_name("catalogues")
REQIF = (SAMPLES / "module.reqif").read_text("utf-8")
SHIPPED = ["SMK-001", "SMK-002", "SMK-003"]
SECRET = "Log in at https://lab:hunter2@example.org"


@pytest.fixture
def save(tmp_path):
    """Content is text, bytes, or the rows of each sheet."""

    def save(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            book = openpyxl.Workbook(write_only=True)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def pairs(path, *columns):
    return [(each.id, each.text) for each in read_catalogue(path, columns)]


def test_a_comma_in_a_heading_does_not_shift_the_columns():
    first, _ = read_catalogue(SAMPLES / "comma-in-heading.csv")

    assert (first.text, first.source) == ("The link shall recover within 5 s", "DO-379")


@pytest.mark.parametrize("heading", ['"a, b; c"', '"an ""A"",\r\nB\nC"', '"id,text"', '5" disk'])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_csv_as_excel_saves_it(save, encoding, delimiter, heading):
    rows = [("ID", heading, '"Requirement\nText"'), ("R-1", "A", QUOTED), ("R-2", "", "Two lines.")]
    text = '"Needs\r\n' + "".join(delimiter.join(row) + "\r\n" for row in rows)

    assert pairs(save("a.csv", text.encode(encoding))) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-be"])
def test_windows_punctuation_survives(save, encoding):
    text = "“5 µs” – ±1 €"
    mark = "\ufeff" if encoding == "utf-16-be" else ""

    assert pairs(save("a.csv", f"{mark}id,text\nR,{text}".encode(encoding))) == [("R", text)]


def test_doors_and_jama_give_the_same_requirements_without_headings_or_html():
    doors = dict(pairs(SAMPLES / "doors.csv"))

    assert pairs(SAMPLES / "jama.csv") == list(doors.items())
    assert [name[-3:] for name in doors] == ["101", "102", "103", "104", "201", "105"]
    assert doors["CMU-SEC-102"] == (
        "The CMU shall reject an expired ground certificate. "
        "This includes a “not yet valid” one ≥ 1 s early."
    )


EXPORTS = {
    "DOORS": "Absolute Number,Object Heading,Object Text\n7,Scope,\nR-1,Delay,{}\nR-2,,Two lines.",
    "DOORS Next": "id,Description,Primary Text,Artifact Type\n7,,Scope,Heading\n"
    "R-1,Why,{},System Requirement\nR-2,,<div>Two</div><div>lines.</div>,System Requirement",
    "Polarion": "ID,Type,Title,Description\nH-7,Heading,Scope,\nR-1,Requirement,Delay,{}\n"
    "R-2,Requirement,Lines,Two<br/>lines.",
    "Jama": "Document Key,Item Type,Name,Description\nS-7,Set,All,\nF-7,Folder,Scope,<p>About</p>\n"
    "R-1,Component,Delay,{}\nR-2,Requirement,Lines,<p>Two&nbsp;lines.</p>",
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_each_tools_columns_and_headings_are_known(save, tool):
    assert pairs(save("a.csv", EXPORTS[tool].format(QUOTED))) == EXPECTED


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("if t <a and b> 5, send <TBD> to R&D", "if t <a and b> 5, send <TBD> to R&D"),
        ("<p>t &lt; 5 s, or <TBD></p>", "t < 5 s, or <TBD>"),
        ("<ul><li>one</li><li>t<b>w</b>o</li></ul>", "one two"),
        ("<table><tr><td>1</td><td>5</td></tr></table>", "1 5"),
        ("10<sup>5</sup> in T<sub>1</sub>", "10^5 in T_1"),
        ("shall <del>not</del> send", "shall [struck out: not] send"),
        ('<span style="text-decoration: line-through">not</span>', "[struck out: not]"),
        ('<p>See <img src="a.png"></p>', "See [picture or object]"),
        ("<style>p {color: red}</style><!-- Word --><p>a<o:p></o:p></p>", "a"),
    ],
)
def test_html_keeps_its_meaning(cell, text):
    assert " ".join(plain_text(cell).split()) == text


def test_a_header_on_every_page_is_passed_over_but_no_row_that_resembles_one(save):
    path = save("a.csv", "id,text,type,title\nR-1,a,Requirement,Key\nID,Text,Type,Title\nR-2,b")

    assert pairs(path) == [("R-1", "a"), ("R-2", "b")]


def test_a_picture_inside_a_cell_is_not_too_long(save):
    path = save("a.csv", f"id,text\nR,<p>See <img src=data:{'A' * 200_000}></p>")

    assert pairs(path) == [("R", "See [picture or object]")]


def test_the_user_names_columns_and_the_first_that_is_filled_counts(save):
    path = save("a.csv", f"id;Nr.;Titre;Énoncé;text\n1;R-1;Délai;{QUOTED};x\n2;R-2;Two lines.;;x")

    assert pairs(path, "id=nr.", "Text=Énoncé", "text=Titre") == EXPECTED


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'id,text,Shipped tests\nR,a,"SMK-001; SMK-002\r\nSMK-003;"'),
        ("a.csv", "id,text,shipped_tests\nR,a,<p>SMK-001</p><p>SMK-002<br>SMK-003</p>"),
        (
            "a.toml",
            '[[requirement]]\nid="R"\ntext="a"\n' + f"shipped_tests={SHIPPED}",
        ),
    ],
)
def test_shipped_tests_are_mapped_to_a_requirement(save, name, text):
    [requirement] = read_catalogue(save(name, text))

    assert requirement.shipped_tests == SHIPPED


def test_a_workbook_with_a_cover_a_title_and_numbers_for_ids(save):
    rows = [[], [None, "Needs"], [None, "ID", "Text"], [None, 101, "a", "note"], [None, 1.1, "b"]]
    path = save("a.XLSX", {"Cover": [["Issue", 3]], "Empty": [], "Needs": rows})

    assert pairs(path) == [("101", "a"), ("1.1", "b")]


SHEETS = {name: [["id", "text"], row] for name, row in zip("AB", EXPECTED, strict=True)}


def test_the_user_names_the_sheets(save):
    path = save("a.xlsx", SHEETS | {"Tests": [["id", "text"], ["T-1", "a test"]]})

    assert pairs(path, "sheet=a", "sheet=B") == EXPECTED


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_reqif_gives_each_live_requirement_once_in_the_modules_order(save, encoding):
    assert pairs(save("a.reqif", REQIF.replace("UTF-8", encoding).encode(encoding))) == EXPECTED


def test_a_reqif_archive_gives_all_its_modules(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.reqifz", "w") as archive:
        archive.writestr("one.reqif", REQIF)
        archive.writestr("files/picture.png", b"\x89PNG")
        archive.writestr("two.reqif", REQIF.replace(">R-<", ">S-<"))

    assert [name for name, _ in pairs(tmp_path / "a.reqifz")] == ["R-1", "R-2", "S-1", "S-2"]


@pytest.mark.parametrize(
    ("name", "content", "columns", "words"),
    [
        ("a.csv", "Needs\nNr;Wording\n1;a", (), "line 2: .* 'Nr', 'Wording'. .* --column id="),
        ("a.csv", "id,text\nR,a", ["text=Wording"], "no header row has a column headed 'wording'"),
        ("a.csv", "id,text\nR,a", ["source=Origin"], "headed 'origin'"),
        ("a.csv", "id,text\nR,a", ["txt=text"], "FIELD=HEADING, with one of the fields id, text"),
        ("a.csv", "id,text\nR,a", ["sheet=A"], "no sheet 'a'"),
        ("a.csv", "id,title,text\nR,Delay,", (), "line 2: 'R' has no text"),
        ("a.csv", "id,type,heading,text\nH,Heading,Scope,\nR,Need,Delay,", (), "'R' has no text"),
        ("a.csv", "id,text\nR,<p>&nbsp;</p>", (), "'R' has no text"),
        ("a.csv", b"\xef\xbb\xbfid,text\nR,d\xe9lai", (), "save it as CSV UTF-8"),
        ("a.csv", "id,text\nR,a\ntext,id\nb,S", (), "line 3 is a second header"),
        ("a.csv", "Key,D-1,Description,Needs\nid,text,by\nR,a,me", (), "line 2 is a second header"),
        ("a.csv", "", (), "is empty"),
        ("a.csv", SHEETS, (), "is not text"),
        ("a.xml", REQIF, (), "name doesn't end in .* .reqif"),
        ("a.toml", "", ["id=Nr"], "--column is for"),
        ("a.xlsx", SHEETS, (), "in the sheets 'A', 'B'; .* --column sheet=NAME"),
        ("a.xlsx", SHEETS, ["sheet=C"], "no sheet 'c'; it has: 'A', 'B'"),
        ("a.xlsx", {"A": [[], ["id", "text"], ["R", "=A1"]]}, (), "'A', row 3: 'R' has no text"),
        ("a.xlsx", SHEETS | {"B": [[SECRET]]}, (), "'B', row 1 holds a password"),
        ("a.xlsx", "id,text\nR,a", (), "not a readable workbook"),
        ("a.xlsx", (SAMPLES / "hollow.xlsx").read_bytes(), (), "not a readable workbook: .*rels"),
        ("a.reqif", REQIF[:-300], (), "not readable ReqIF: .* line"),
        ("a.reqif", "<html/>", (), "root tag to be REQ-IF"),
        ("a.reqif", REQIF.replace('"gone"', '"lost"'), (), "lists the object gone, but"),
        ("a.reqif", REQIF.replace('"gone"', '"first"'), (), "same IDENTIFIER"),
        ("a.reqif", REQIF.replace("ReqIF.Text", "Body"), (), "column for the text. .*'Body'"),
        ("a.reqif", REQIF.replace("Two", SECRET), (), "object second holds a password"),
        ("a.reqifz", REQIF, (), "not a zip file"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(save, name, content, columns, words):
    with pytest.raises(UsageError, match=words):
        pairs(save(name, content), *columns)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_password_reaches_neither_the_results_nor_the_copy(save, encoding):
    path = save("a.csv", f"id,text\nR,é. {SECRET}".encode(encoding))
    copy = save("copy.csv", copy_for_bundle(path))

    assert pairs(path) == pairs(copy) == [("R", f"é. {SECRET}".replace("hunter2", "(removed)"))]
    assert b"hunter2" not in copy.read_bytes().replace(b"\0", b"")


def test_a_bundle_keeps_the_workbook_and_how_to_read_it(aerorig, save, tmp_path):
    book = save("a.xlsx", {"A": [["Nr", "Wording"], *EXPECTED]})
    steps = "    [Tags]    req:R-1\n    Use Link    vhf\n    Complete Handshake\n"
    save("mine.robot", f"{HEAD}*** Test Cases ***\nT\n{steps}")
    columns = ("--column", "id=Nr", "--column", "text=Wording")
    assert aerorig("run", "mine.robot", "--requirements", book, *columns, "--out", "out").code == 0

    results = json.loads((tmp_path / "out/results.json").read_text())
    assert [(each["id"], each["text"]) for each in results["requirements"]] == EXPECTED
    assert next((tmp_path / "out/inputs").rglob("a.xlsx")).read_bytes() == book.read_bytes()
    assert aerorig("replay", "out").code == 0
    save("a.xlsx", {"A": [["Nr", "Wording"], ["R-1", "Changed."]]})
    assert "R-1 has another text now" in aerorig("verify", "out", "--requirements", book).out
    save("b.toml", "[[requirement]]\nid = 'R-1'\ntext = 'Changed.'")
    assert "R-1 has another text now" in aerorig("verify", "out", "--requirements", "b.toml").out


FIRST = [["ID", "Text"], ["R-1", "It shall work."]]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "a.xlsx",
            {"A": FIRST, "B": [["Req. No.", "Text"], ["R-2", "It shall too."]]},
            "'B', row 2",
        ),
        ("a.xlsx", {"A": [*FIRST, ['="R-"&2', '=Z1&"More"']]}, "row 3 holds only errors"),
        ("a.xlsx", {"A": [*FIRST, ["#REF!", "#REF!"]]}, "row 3 holds only errors"),
        ("a.csv", 'ID,Text\nR-1,"It works\nR-2,It is 5"\n', "after the row 'R-2'"),
        ("a.csv", "ID,Object Heading,Object Text\nR-1,,Works\nR-2,It shall too,\n", "is a heading"),
    ],
)
def test_no_requirement_goes_missing_in_silence(save, name, content, words):
    with pytest.raises(UsageError, match=words):
        read_catalogue(save(name, content))


def test_a_password_in_a_hyperlink_stays_out_of_the_bundle(save):
    book = openpyxl.load_workbook(path := save("a.xlsx", {"A": FIRST}))
    book.active["B2"].hyperlink = "https://lab:hunter2@example.org/"
    book.save(path)

    with pytest.raises(UsageError, match="holds a password"):
        read_catalogue(path)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("if a<b and c>d &amp; e", "if a<b and c>d & e"),
        ("Send <address> &amp; <b>go</b>", "Send <address> & go"),
        ("10<span style='vertical-align: super'>5</span> 2<sup>n+1</sup>", "10^5 2^(n+1)"),
        ('5 <span style="font-family:Symbol">m</span>s', "5 μs"),
        ('do <span style="display:none">not</span>', "do [hidden: not]"),
        ("<table><tr><td></td><td>5</td></tr></table>", "[empty] 5"),
    ],
)
def test_html_keeps_what_changes_the_meaning(html, text):
    assert " ".join(plain_text(html).split()) == text
