"""Brackets, strings and comments in a few lines of any language, found without a grammar."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

MARKUP = ("html", "xml", "vue", "svelte", "markdown")
CLOSER_OF = {"(": ")", "[": "]", "{": "}"}
CLOSING_LINE = re.compile(r"\s*+(?:[)\]}]|</|/?>|(?:end\w*|fi|done|esac)\b(?!\s*[=.(\[]))")

_WRITTEN_LINE = re.compile(r"^[^\S\n]*+\S.*", re.MULTILINE)
_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#[^\n]*"
_COMMENTS: dict[str | None, str] = {
    "python": r"#[^\n]*",
    "ruby": _HASH,
    "bash": _HASH,
    "yaml": _HASH,
    "toml": r"#[^\n]*",
    "lua": r"--[^\n]*",
    "sql": r"--[^\n]*|/\*.*?(?:\*/|\Z)",
    "css": r"/\*.*?(?:\*/|\Z)",
    **dict.fromkeys(MARKUP, r"<!--.*?(?:-->|\Z)"),
    "php": rf"{_SLASHES}|#(?!\[)[^\n]*",
    None: r"(?<!\S)(?:#|//|--) [^\n]*",
}
_LONG = r'''""".*?(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)|`(?:\\.|[^`\\])*`?'''
_DOUBLE = r'"(?:\\.|[^"\\\n])*"?'
_SINGLE = r"'(?:\\.|[^'\\\n])*'?"
# Where an apostrophe may also be a lifetime, a prime or prose.
_APOSTROPHES = {
    "rust": r"'(?:\\.[^'\n]*|[^'\\\n])'",
    **dict.fromkeys((None, "yaml", *MARKUP), rf"(?<![\w&<]){_SINGLE}"),
}


@cache
def _pattern(language: str | None) -> re.Pattern[str]:
    comment = _COMMENTS.get(language, _SLASHES)
    single = _APOSTROPHES.get(language, _SINGLE)
    return re.compile(
        rf"(?P<comment>{comment})|(?P<string>{_LONG}|{_DOUBLE}|{single})|(?P<bracket>[][(){{}}])", re.DOTALL
    )


def tokens(text: str, language: str | None) -> Iterator[re.Match[str]]:
    """Each comment, string and bracket; `lastgroup` says which."""
    return _pattern(language).finditer(text)


def code_only(text: str, language: str | None) -> str:
    """`text` at its own length, with comments turned to spaces and each string to a run of quotes."""

    def blank(found: re.Match[str]) -> str:
        filler = {"comment": " ", "string": '"'}.get(found.lastgroup or "")
        return filler * len(found[0]) if filler else found[0]

    return _pattern(language).sub(blank, text)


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
