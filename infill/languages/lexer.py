"""Brackets, strings and comments, found without a grammar, so in half-typed code and in any language."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from infill.languages.language import Language
from infill.languages.symbols import Span

CLOSER_OF = {"(": ")", "[": "]", "{": "}"}

_LONG = r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|`(?:\\.|[^`\\])*`?'''
_DOUBLE = r'"(?:\\.|[^"\\\n])*"?'
_SEPARATOR = re.compile(r"[][(){},]|(?<=\w)<(?=[\w?&'(\[])|(?<![-=\s])>")
"""With the angle brackets of generics, whose commas separate no items."""
_REACH = 4000
"""Tokens on each side of an offset among which its brackets are looked for."""


@dataclass(frozen=True)
class Pair:
    """What stands between two brackets."""

    start: int
    end: int
    items: tuple[Span, ...]
    """Split at the commas, without blanks and comments."""


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    comments = [rf"(?:{language.line_comment})[^\n]*"] if language.line_comment else []
    if language.block_comment:
        opener, closer = map(re.escape, language.block_comment)
        comments.insert(0, rf"{opener}.*?(?:{closer}|\Z)")
    strings = f"{_LONG}|{_DOUBLE}|{language.single_quoted}"
    return re.compile(
        rf"(?P<comment>{'|'.join(comments)})|(?P<string>{strings})|(?P<bracket>[][(){{}}])", re.DOTALL
    )


def tokens(text: str, language: Language) -> Iterator[re.Match[str]]:
    """Each comment, string and bracket; `lastgroup` says which."""
    return _pattern(language).finditer(text)


def code_only(text: str, language: Language) -> str:
    """`text` at its own length, with comments turned to spaces and each string to a run of quotes."""

    def blank(found: re.Match[str]) -> str:
        filler = {"comment": " ", "string": '"'}.get(found.lastgroup or "")
        return filler * len(found[0]) if filler else found[0]

    return _pattern(language).sub(blank, text)


def pair_around(found: Sequence[re.Match[str]], offset: int, language: Language) -> Pair | None:
    """The innermost brackets around an offset, if they are closed. `found` is all the text's tokens."""
    index = bisect_left(found, offset, key=lambda token: token.start())
    opener = _first_unmatched(found[max(0, index - _REACH) : index][::-1], "([{")
    closer = _first_unmatched(found[index : index + _REACH], ")]}")
    if not opener or not closer or CLOSER_OF[opener[0]] != closer[0]:
        return None
    start, end = opener.end(), closer.start()
    items = _items(code_only(opener.string[start:end], language))
    return Pair(start, end, tuple((start + first, start + last) for first, last in items))


def _first_unmatched(found: Sequence[re.Match[str]], wanted: str) -> re.Match[str] | None:
    depth = 0
    for token in found:
        if token.lastgroup == "bracket":
            depth += -1 if token[0] in wanted else 1
            if depth < 0:
                return token
    return None


def _items(code: str) -> Iterator[Span]:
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
