"""Brackets, strings and comments in a few lines of any language, found without a grammar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from infill.languages import language_named, lexer

MARKUP = ("html", "xml", "vue", "svelte", "markdown")
CLOSER_OF = lexer.CLOSER_OF
CLOSING_LINE = re.compile(r"\s*+(?:[)\]}]|</|/?>|(?:end\w*|fi|done|esac)\b(?!\s*[=.(\[]))")

_WRITTEN_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)


def tokens(text: str, language: str | None) -> Iterator[re.Match[str]]:
    """Each comment, string and bracket; `lastgroup` says which."""
    return lexer.tokens(text, language_named(language))


def code_only(text: str, language: str | None) -> str:
    """`text` at its own length, with comments turned to spaces and each string to a run of quotes."""
    return lexer.code_only(text, language_named(language))


@dataclass
class Unmatched:
    """The offsets of brackets that have no partner in a text."""

    openers: list[int] = field(default_factory=list)
    closers: list[int] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.openers) + len(self.closers)


def unmatched(text: str, language: str | None) -> Unmatched:
    left = Unmatched()
    for found in tokens(text, language):
        if found.lastgroup != "bracket":
            continue
        if found[0] in CLOSER_OF:
            left.openers.append(found.start())
        elif left.openers and CLOSER_OF[text[left.openers[-1]]] == found[0]:
            left.openers.pop()
        else:
            left.closers.append(found.start())
    return left


def written_lines(text: str) -> Iterator[re.Match[str]]:
    """Those that are not blank."""
    return _WRITTEN_LINE.finditer(text)


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def depth(line: str) -> int:
    """The width of a line's indentation."""
    return len(indentation(line).expandtabs(4))
