"""Brackets, strings and comments, found without a grammar, so in half-typed code and in any language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from infill.languages.language import language_named
from infill.languages.symbols import Offsets

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}

_LONG = "|".join(
    rf"{quote}(?:[^\\{quote[0]}]+|\\.?|(?!{quote}).)*+(?:{quote})?" for quote in ('"' * 3, "'" * 3, "`")
)
_DOUBLE = r'"(?:\\.|[^"\\\n]+)*+"?'
_SEPARATOR = re.compile(r"[][(){},]|(?<=\w)<(?=[\w?&'(\[])|(?<![-=\s])>")
"""With the angle brackets of generics, whose commas separate no items."""


@dataclass(frozen=True)
class Bracketed:
    """What stands between two brackets."""

    start: int
    end: int
    items: tuple[Offsets, ...]
    """Split at the commas, without blanks and comments."""


@cache
def _pattern(language: str | None, *, brackets: bool) -> re.Pattern[str]:
    known = language_named(language)
    comments = [rf"(?:{known.line_comment})[^\n]*"] if known.line_comment else []
    if known.block_comment:
        opener, closer = map(re.escape, known.block_comment)
        comments.insert(0, rf"{opener}.*?(?:{closer}|\Z)")
    prose = rf"(?P<comment>{'|'.join(comments)})|(?P<string>{_LONG}|{_DOUBLE}|{known.single_quoted})"
    return re.compile(prose + r"|(?P<bracket>[][(){}])" * brackets, re.DOTALL)


def tokens(text: str, language: str | None) -> Iterator[re.Match[str]]:
    """Each comment, string and bracket; `lastgroup` says which."""
    return _pattern(language, brackets=True).finditer(text)


def code_only(text: str, language: str | None) -> str:
    """`text` at its own length, with comments turned to spaces and each string to a run of quotes."""
    return _pattern(language, brackets=False).sub(_blank, text)


def _blank(found: re.Match[str]) -> str:
    return (" " if found.lastgroup == "comment" else '"') * len(found[0])


class Brackets:
    """The offsets of a text's brackets, matched up. A closer of the wrong kind closes nothing."""

    def __init__(self, text: str, language: str | None, kinds: str = "()[]{}") -> None:
        self._text, self._language = text, language
        self.pairs: list[Offsets] = []
        """In the order in which they close."""
        self.openers: list[int] = []
        """Those that have no partner."""
        self.closers: list[int] = []
        for found in tokens(text, language):
            if found.lastgroup != "bracket" or found[0] not in kinds:
                continue
            if found[0] in CLOSER_OF:
                self.openers.append(found.start())
            elif self.openers and CLOSER_OF[text[self.openers[-1]]] == found[0]:
                self.pairs.append((self.openers.pop(), found.start()))
            else:
                self.closers.append(found.start())

    @property
    def count(self) -> int:
        """Of those that have no partner."""
        return len(self.openers) + len(self.closers)

    def innermost(self, offset: int) -> Offsets | None:
        return next((pair for pair in self.pairs if pair[0] < offset <= pair[1]), None)

    def around(self, offset: int) -> Bracketed | None:
        if not (pair := self.innermost(offset)):
            return None
        start, end = pair[0] + 1, pair[1]
        items = _items(code_only(self._text[start:end], self._language))
        return Bracketed(start, end, tuple((start + first, start + last) for first, last in items))


def _items(code: str) -> Iterator[Offsets]:
    first = depth = angles = 0
    for found in _SEPARATOR.finditer(code + ","):
        mark = found[0]
        depth += (mark in "([{") - (mark in ")]}")
        angles = max(0, angles + (mark == "<") - (mark == ">"))
        if mark == "," and (found.start() == len(code) or not (depth or angles)):
            item = code[first : found.start()]
            if item.strip():
                yield first + len(item) - len(item.lstrip()), first + len(item.rstrip())
            first = found.end()
