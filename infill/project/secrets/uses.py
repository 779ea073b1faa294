"""Strings that code compares with a credential, or types into a password field."""

import re
from collections.abc import Iterator, Sequence

from infill.project.secrets.scanning import (
    MAX_STATEMENT,
    Evidence,
    Offsets,
    Word,
    evidence_of,
    is_lookup,
    line_around,
    punctuation,
    spelled_out,
    strings_in_expression,
)

_COMPARING = r"(?i:equal|compare|cmp|_eq|same|expect|(?:start|end)s_?with)"
_COMPARES = re.compile(rf"""[!=]=|{_COMPARING}|\s(?:is|in|-?eq)\s+\W?['"]|['"] (?:is|-?eq|= "?\$)""")
_OPEN_COMPARISON = re.compile(rf"{_COMPARING}\w*!?\((?:[^()]|\([^()]*+\))*+(?:\([^()]*+)?\Z")
_BARE_LEFT_SIDE = re.compile(r"""\[ ([^\s'"$]+) [!=]?= "?\$\{?\Z""")

_FIELD = re.compile(r"(?:ass ?word|passwd|passphrase|passcode|\b(?:pass|pwd?|pin|otp)) ")
# How Selenium, Playwright, Cypress and their like type into a field, and how expect answers a prompt.
_TYPES = re.compile(
    r"""(?i:send_?(?:keys|line)|\.(?:fill|type|val)|(?:type|set|input)_?text|set_?value|sequentially)(?=\()"""
    r"""|\bfill_in\b|assword: ?['"].*\n.*\b(?:send|write)\b"""
)
_SETS_A_VALUE = re.compile(r"\bvalue ?[=:](?!=)|\.insert(?=\()")


def values(text: str, words: Sequence[Word]) -> Iterator[Offsets]:
    for word in words:
        strings = [*_typed(text, word)] if _FIELD.search(spelled_out(word.text)) else []
        if evidence_of(word.text) is Evidence.SURE:
            strings += _compared(text, word)
            if bare := _BARE_LEFT_SIDE.search(text, max(0, word.start - 200), word.start):
                yield bare.span(1)
        for string in strings:
            if not _holds(string, word) and Evidence.SURE.admits(string["literal"]):
                yield string.span("literal")


def _compared(text: str, name: Word) -> list[re.Match[str]]:
    """The strings of a statement that compares, on either side: `"..." == password`, `strcmp(pw, "...")`."""
    start, end = line_around(text, name)
    if call := _OPEN_COMPARISON.search(text, max(0, name.start - 200), name.start):
        start = min(start, call.start())
    if not _COMPARES.search(text, start, end):
        return []
    # The call may go on below the name's line.
    stop = max([end, *(each.end() for each in strings_in_expression(text, call.start()))]) if call else end
    strings = [each for each in punctuation(text, start) if each["quote"] and each.start() < stop]
    # In `kind == "password"`, and in prose, the word is no variable.
    if any(_holds(each, name) and not is_lookup(each) and "$" not in each[0] for each in strings):
        return []
    return strings


def _typed(text: str, field: Word) -> Iterator[re.Match[str]]:
    """A field is often found on one line and filled on a later one, so all that is typed soon counts."""
    start, end = line_around(text, field)
    for call in _TYPES.finditer(text, start, field.end + MAX_STATEMENT):
        yield from strings_in_expression(text, call.end(), is_list=True)
    for setter in _SETS_A_VALUE.finditer(text, start, end):
        yield from strings_in_expression(text, setter.end())


def _holds(string: re.Match[str], word: Word) -> bool:
    return string.start() < word.start < string.end()
