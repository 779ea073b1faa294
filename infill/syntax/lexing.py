"""The lines of a text, their indentation, and its tokens."""

import re
from collections.abc import Iterator

from infill.languages.lexer import CLOSER_OF as CLOSER_OF
from infill.languages.lexer import Brackets
from infill.languages.lexer import code_only as code_only
from infill.languages.lexer import tokens as tokens

CLOSING_LINE = re.compile(r"\s*+(?:[)\]}]|</|/?>|(?:end\w*|fi|done|esac)\b(?!\s*[=.(\[]))")

_WRITTEN_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)


def unmatched(text: str, language: str | None) -> Brackets:
    """Its `openers` and `closers` are the offsets of the brackets that have no partner."""
    return Brackets(text, language)


def has_code(rest_of_line: str, language: str | None) -> bool:
    """A comment does not count: a line may be unfinished before one."""
    return bool(code_only(rest_of_line, language).strip())


def written_lines(text: str) -> Iterator[re.Match[str]]:
    """Those that are not blank."""
    return _WRITTEN_LINE.finditer(text)


def line_end(text: str, offset: int) -> int:
    """Of the line that holds an offset."""
    end = text.find("\n", offset)
    return end if end >= 0 else len(text)


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def depth(line: str) -> int:
    """The width of a line's indentation."""
    return len(indentation(line).expandtabs(4))
