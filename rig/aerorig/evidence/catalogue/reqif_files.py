"""ReqIF, in which requirement tools exchange their data. Objects become a table's rows."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree
from reqif.helpers.lxml import lxml_strip_namespace_from_xml
from reqif.models.error_handling import ReqIFSchemaError, ReqIFXMLParsingError
from reqif.parser import ReqIFParser

from aerorig.core.errors import UsageError
from aerorig.core.user_files import read_bytes
from aerorig.evidence.catalogue.entry import tidy
from aerorig.evidence.catalogue.markup import plain_text
from aerorig.evidence.catalogue.table import Row, Table

_LARGEST_UNPACKED_BYTES = 200_000_000
_XHTML = {"xhtml": "http://www.w3.org/1999/xhtml"}
# The libraries let out whatever their own parts raise on a broken file.
_BROKEN = (
    *(etree.LxmlError, ReqIFSchemaError, ReqIFXMLParsingError, zipfile.BadZipFile, zlib.error),
    *(AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError, EOFError),
)


def read(path: Path) -> list[Table]:
    try:
        objects = [each for xml in _documents(path) for each in _objects(_parse(xml))]
    except _BROKEN as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else tidy(str(error))[:200]
        if isinstance(part := next(iter(error.args), None), etree._Element):
            reason = f"its {part.tag} in line {part.sourceline} lacks a part that ReqIF demands"
        raise UsageError(f"{path} is not readable ReqIF: {reason or 'a part is amiss'}") from None
    if not objects:
        return []
    names = list(dict.fromkeys(name for values in objects for name in values))
    rows = [
        Row(f"{path}, object {values['SPEC-IDENTIFIER']}", [values.get(name, "") for name in names])
        for values in objects
    ]
    return [Table([Row(str(path), names), *rows])]


def _documents(path: Path) -> list[bytes]:
    if path.suffix.lower() == ".reqif":
        return [read_bytes(path)]
    with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
        members = [
            each
            for each in archive.infolist()
            if each.filename.lower().endswith(".reqif") and "__MACOSX/" not in each.filename
        ]
        if not members:
            raise ValueError("it holds no .reqif file")
        if sum(each.file_size for each in members) > _LARGEST_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {_LARGEST_UNPACKED_BYTES // 10**6} MB")
        return [archive.read(each) for each in members]


def _parse(xml: bytes) -> Any:
    """The library itself takes only UTF-8, and stumbles on comments and namespace prefixes."""
    root = etree.fromstring(xml, etree.XMLParser(remove_comments=True, remove_pis=True))
    plain = lxml_strip_namespace_from_xml(root, full=True)
    etree.cleanup_namespaces(plain, _XHTML, list(_XHTML))  # It expects some to be declared.
    return ReqIFParser.parse_from_string(etree.tostring(plain, encoding="unicode"))


def _objects(bundle: Any) -> Iterator[dict[str, str]]:
    """Give each object once: in the order of the specifications, and then those outside them."""
    if not (content := bundle.core_content and bundle.core_content.req_if_content):
        return
    names = _names(content)
    prefixes: dict[str, str] = {}
    parents = set()
    for specification in content.specifications or ():
        prefix = _values(specification.values, names).get("ReqIF.Prefix", "")
        for node in bundle.iterate_specification_hierarchy(specification):
            prefixes.setdefault(node.spec_object, prefix)
            parents |= {node.spec_object} if node.children else set()
    objects = {each.identifier: each for each in content.spec_objects or ()}
    if len(objects) < len(content.spec_objects or ()):
        raise ValueError("two objects have the same IDENTIFIER")
    if missing := [identifier for identifier in prefixes if identifier not in objects]:
        raise ValueError(f"it lists the object {missing[0]}, but does not hold it")
    for identifier in prefixes | objects:
        each = objects[identifier]
        values = _values(each.attributes, names)
        if values.get("ReqIF.ForeignDeleted") in ("true", "1"):
            continue
        if number := _plain(values.get("ReqIF.ForeignID", "")):  # DOORS shows the two as one id.
            prefix = _plain(values.get("ReqIF.Prefix") or prefixes.get(identifier, ""))
            values["ReqIF.ForeignID"] = prefix + number.removeprefix(prefix)
        if identifier in parents and not _plain(values.get("ReqIF.ChapterName", "")):
            values["ReqIF.ChapterName"] = "(a group)"  # Such as a table's row, if it has no text.
        yield values | {
            "SPEC-IDENTIFIER": identifier,
            "SPEC-LONG-NAME": each.long_name or "",
            "SPEC-DESC": each.description or "",
            "SPEC-TYPE": names.get(each.spec_object_type, ""),
        }


def _names(content: Any) -> dict[str, str]:
    """Give the name of every type, attribute and enumerated value, by its identifier."""
    named = list(content.spec_types or ())
    for each in (*named, *(content.data_types or ())):
        for members in ("attribute_definitions", "spec_attributes", "values"):
            named += getattr(each, members, None) or ()
    return {each.identifier: each.long_name or each.identifier for each in named}


def _values(attributes: Any, names: dict[str, str]) -> dict[str, str]:
    values = {}
    for each in attributes or ():
        if isinstance(each.value, list):
            text = "; ".join(names.get(value, str(value)) for value in each.value)
        elif each.value_stripped_xhtml is not None:
            text = f"<div>{each.value}</div>"
        else:
            text = each.value
        values[names.get(each.definition_ref, each.definition_ref)] = text
    return values


def _plain(value: str) -> str:
    return tidy(plain_text(value))
