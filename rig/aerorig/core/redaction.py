"""Keeps private keys and passwords out of a bundle."""

import re
from typing import Any

REMOVED = "(removed)"

_PRIVATE_KEY = re.compile(
    # Robot shortens long values, so a key may lack its last line.
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----(?:[A-Za-z0-9+/=:,\s.]|\\n|-(?!-))*"
    r"(?:-----END [A-Z0-9 ]*PRIVATE KEY-----)?"
)
_WORD = r"(?:pass(?:word|wd|phrase)|secret|token)"
_SECRET_KEY = re.compile(
    rf"{_WORD}$|power_cycle|^attenuator_command$|^reset$|^flash$|^trigger$", re.IGNORECASE
)
"""The command line for a power switch or a device may hold its password in any form."""
_ASSIGNMENT = re.compile(
    rf"^([ \t]*(?:\$\{{[\w ]*{_WORD}\}} ?=?(?:\t| {{2}})|[\"']?\w*{_WORD}[\"']?[ \t]*[=:])[ \t]*)"
    r"(?:\"[^\"\n]*\"|'[^'\n]*'|(?![ \t]|%\{|os\.)[^\r\n]+)",
    re.IGNORECASE | re.MULTILINE,
)
_NAMED_ARGUMENT = re.compile(rf"((?:\t| {{2}})\w*{_WORD}=)(?![$%]\{{)\S+(?: \S+)*", re.IGNORECASE)
_XML_ARGUMENT = re.compile(rf"(<arg>\w*{_WORD}=)(?![$%]\{{)[^<]+", re.IGNORECASE)
_IN_URL = re.compile(r"(://[^/:@\s]*:)[^/\s]+(?=@)")
_IN_COMMAND = re.compile(rf"({_WORD}=|(?<!\S)--?[\w-]*(?:{_WORD}|pass|psk)[= ])\S+", re.IGNORECASE)


def without_private_keys(text: str) -> str:
    return _PRIVATE_KEY.sub("(private key removed)", text)


def without_keys(text: str) -> str:
    """Remove private keys in PEM, and passwords in URLs and in keywords' named arguments."""
    text = _NAMED_ARGUMENT.sub(rf"\1{REMOVED}", without_private_keys(text))
    return _IN_URL.sub(rf"\1{REMOVED}", text)


def without_secrets(source: str) -> str:
    """Remove those, and the values that a suite or a variable file gives to passwords."""
    return _ASSIGNMENT.sub(rf'\1"{REMOVED}"', without_keys(source))


def robot_output_without_secrets(xml: str) -> str:
    return _XML_ARGUMENT.sub(rf"\1{REMOVED}", without_private_keys(xml))


def settings_without_secrets(value: Any) -> Any:
    match value:
        case dict():
            return {
                key: REMOVED if each and _SECRET_KEY.search(key) else settings_without_secrets(each)
                for key, each in value.items()
            }
        case list():
            return [settings_without_secrets(each) for each in value]
        case str():
            return _IN_COMMAND.sub(rf"\1{REMOVED}", without_keys(value))
    return value
