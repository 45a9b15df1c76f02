"""The generated pages are up to date, and leave out nothing that users can name."""

import importlib
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from robot.libdoc import LibraryDocumentation

import aerorig
from aerorig.core.settings import Settings
from ci.manual import answer, keywords, settings
from ci.manual.keys import Keys
from ci.manual.pages import FOLDER, PAGES
from ci.manual.robot_markup import to_markdown
from ci.manual.writing import UndescribedError

NOT_TABLES_OF_A_FILE = {
    "IpSettings",  # The bridge's options.
    "PartitionSettings",  # A keyword's arguments.
    "RecordForm",  # Likewise.
    "Links",  # It holds only the links' tables.
    "RadioTables",  # Likewise.
}


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_up_to_date(name):
    page = PAGES[name]()
    assert (FOLDER / name).read_text() == page, "`make manual` brings it up to date"
    assert str(FOLDER.parents[1]) not in page


def descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *descendants(child))}


def test_every_key_of_every_model_is_on_the_page():
    package = Path(aerorig.__file__).parent
    for path in package.rglob("*.py"):
        if re.search(r"^class \w+\(.*Settings\b", path.read_text(), re.MULTILINE):
            parts = path.relative_to(package).with_suffix("").parts
            importlib.import_module(".".join(("aerorig", *parts)))
    tables = [each.keys for file in settings.sections() for each in file]
    models = {each for each in descendants(Settings) if each.__module__.startswith("aerorig.")}
    missing = [
        f"{model.__name__}.{key}"
        for model in models
        if model.__name__ not in NOT_TABLES_OF_A_FILE
        for key in model.model_fields
        if not any(
            key in each.names and (issubclass(model, each.model) or issubclass(each.model, model))
            for each in tables
        )
    ]
    assert len(models) > len(NOT_TABLES_OF_A_FILE)
    assert missing == []


class Careless(Settings):
    delay_s: float = 0
    """The one-way delay."""
    jitter_s: float = 0


def test_a_key_without_a_description_is_refused():
    with pytest.raises(UndescribedError, match=r"Careless\.jitter_s needs a description"):
        Keys(Careless).table()


def test_a_links_defaults_are_those_after_the_presets():
    """The model's own default is the ideal 1039, which no user gets unasked."""
    page = (FOLDER / "settings.md").read_text()
    assert "| `frame_octets` | integer, 143 to 2063 | 251 |" in page
    assert "| `aircraft_processing_s` | number, 0 to 60 | 0.28; 0 on `packet` |" in page


def test_every_keyword_has_a_heading():
    headings = set(re.findall(r"^### (.+)", (FOLDER / "keywords.md").read_text(), re.MULTILINE))
    assert {each.name for each in LibraryDocumentation(keywords.LIBRARY).keywords} <= headings


def test_robots_markup_becomes_markdown():
    text = "Does `Use Link` with ``a<b``, if *a* < 2.\n\n| `Use Link` | vhf | snr_db=20 |"
    assert to_markdown(text) == (
        "Does [Use Link](#use-link) with `a<b`, if **a** &lt; 2.\n\n"
        "```text\nUse Link    vhf    snr_db=20\n```"
    )


def test_the_picture_shows_the_results_pages_figures():
    """Its layout depends on Matplotlib's version, so only its words are compared."""
    words = [each.text for each in ElementTree.parse(answer.PICTURE).iterfind(".//{*}text")]
    wanted = [
        text
        for link in answer.results()
        for text in (f"budget: {link.budget_s:g} s", *(f"{w} s" for w in link.waits.values()))
    ]
    assert len(wanted) == 8
    assert [each for each in words if each.endswith(" s")] == wanted
