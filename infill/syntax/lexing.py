"""The lines of a text, their indentation, and its tokens as the lexer of a named language reads them."""

import re
from collections.abc import Iterator

from infill.languages import language_named, lexer

CLOSER_OF = lexer.CLOSER_OF
CLOSING_LINE = re.compile(r"\s*+(?:[)\]}]|</|/?>|(?:end\w*|fi|done|esac)\b(?!\s*[=.(\[]))")

_WRITTEN_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)


def tokens(text: str, language: str | None) -> Iterator[re.Match[str]]:
    """Each comment, string and bracket; `lastgroup` says which."""
    return lexer.tokens(text, language_named(language))


def code_only(text: str, language: str | None) -> str:
    """`text` at its own length, with comments turned to spaces and each string to a run of quotes."""
    return lexer.code_only(text, language_named(language))


def unmatched(text: str, language: str | None) -> lexer.Brackets:
    """Its `openers` and `closers` are the offsets of the brackets that have no partner."""
    return lexer.Brackets(text, language_named(language))


def written_lines(text: str) -> Iterator[re.Match[str]]:
    """Those that are not blank."""
    return _WRITTEN_LINE.finditer(text)


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def depth(line: str) -> int:
    """The width of a line's indentation."""
    return len(indentation(line).expandtabs(4))
